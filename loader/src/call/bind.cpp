#include "call/bind.hpp"

#include "call/instances.hpp"
#include "call/instants.hpp"
#include "call/overloads.hpp"
#include "data/converter.hpp"
#include "plugins/plugin.hpp"
#include "support/fail.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

class Bound final : public BoundFunction {
 public:
  explicit Bound(CallSite::Plan plan) : site_(std::make_shared<CallSite>(std::move(plan))) {}

  const ClassInfo& info() const override { return *site_->plan().function.info; }
  const std::string& call_text() const override { return site_->plan().call_text; }
  const Type& result_type() const override { return site_->binding().result_type; }
  const Type& partial_type() const override { return site_->binding().partial_type; }
  StateLayout state_layout() const override { return site_->binding().state; }
  bool uses_views() const override { return site_->binding().uses_views; }
  bool uses_shared_data() const override { return site_->shared_data().is_used(); }

  std::string display_string(std::span<const std::string> arguments) const override {
    const CallSite::Plan& plan = site_->plan();
    if (arguments.size() != plan.arguments.size())
      fail("{}: the engine passed {} arguments to show", call_text(), arguments.size());
    std::string shown = fmt::format("{}({})", plan.function.name, fmt::join(arguments, ", "));
    if (plan.callbacks->get_display_string == nullptr) return shown;
    std::vector<const char*> texts;
    for (const std::string& argument : arguments) texts.push_back(argument.c_str());
    PluginInstance instance = site_->make_instance();
    const RunningPlugin running = site_->enter();
    const char* own = plan.callbacks->get_display_string(instance.get(), plan.function.name.c_str(),
                                                         texts.data());
    if (own != nullptr && is_valid_utf8(own)) shown = own;
    site_->keep_unused(std::move(instance));
    return shown;
  }

  std::unique_ptr<ScalarInstance> make_scalar() const override {
    return make_scalar_instance(site_as(FunctionKind::Scalar));
  }
  std::unique_ptr<TableInstance> make_table() const override {
    return make_table_instance(site_as(FunctionKind::Table));
  }
  std::unique_ptr<AggregateInstance> make_aggregate() const override {
    return make_aggregate_instance(site_as(FunctionKind::Aggregate));
  }

 private:
  std::shared_ptr<const CallSite> site_as(FunctionKind kind) const {
    require_kind(*this, kind);
    return site_;
  }

  std::shared_ptr<const CallSite> site_;
};

BoundArgument bind_argument(const Argument& argument, const Type& target) {
  BoundArgument bound{argument.type, target};
  if (argument.constant) {
    Normalizer given(argument.type, Normalizer::Mode::Borrow);
    Converter converter(target);
    bound.constant_memory = std::make_unique<Normalizer>(target, Normalizer::Mode::Copy);
    const ArrowArray& converted = converter.convert(given.normalize(*argument.constant, 0, 1),
                                                    [](std::int64_t) { return true; });
    bound.constant = bound.constant_memory->normalize({&converted}, 0, 1);
  }
  return bound;
}

// The types that the plugin is to see, as far as the manifest says.
std::vector<Type> plan_types(const ClassInfo& info, std::span<const Argument> arguments,
                             std::optional<std::size_t>& chosen) {
  std::vector<Type> types = types_of(arguments);
  refuse_unwanted_instants(info, types);
  if (!info.signatures.empty()) chosen = choose_signature(info.signatures, types);
  const Signature* signature = chosen ? &info.signatures[*chosen] : nullptr;
  for (const std::size_t index : signature != nullptr ? signature->constants : info.constants) {
    if (index < arguments.size() && !arguments[index].constant) {
      throw Error("must be a constant", UDFKIT_BAD_ARGUMENT).about_argument(index);
    }
  }
  for (std::size_t index = 0; signature != nullptr && index < types.size(); ++index)
    types[index] = signature->parameter_for(index);
  return types;
}

std::string hint_for(const Error& error, const ClassInfo& info) {
  if (error.status() != UDFKIT_BAD_ARGUMENT || info.templates.empty()) return "";
  const std::string limits = info.templates[0].limits();
  const bool has_one_limit = std::ranges::all_of(
      info.templates, [&](const Template& each) { return each.limits() == limits; });
  std::vector<std::string> choices;
  for (const Template& each : info.templates) {
    std::string choice = each.spelling() + (has_one_limit ? "" : each.limits());
    if (std::ranges::count(choices, choice) == 0) choices.push_back(std::move(choice));
  }
  return fmt::format("; the function takes {}{}",
                     fmt::join(choices, has_one_limit ? " or " : "; or "),
                     has_one_limit ? limits : "");
}

void grant(const TypeRequests& requests, std::span<const Argument> arguments,
           std::vector<Type>& targets) {
  for (const auto& [argument, spelling] : requests.spellings) {
    const auto index = static_cast<std::size_t>(argument);
    if (index >= arguments.size())
      fail("initialize asked to convert an argument that is not there");
    targets[index] = Type::parse(spelling);
    require_conversion(index, arguments[index].type, targets[index]);
  }
}

}  // namespace

std::vector<BoundArgument> bind_arguments(std::span<const Argument> arguments,
                                          const std::vector<Type>& targets) {
  std::vector<BoundArgument> bound;
  try {
    for (const Argument& argument : arguments)
      bound.push_back(bind_argument(argument, targets[bound.size()]));
  } catch (const Error& error) {
    throw Error(error.what(), error.status()).about_argument(bound.size());
  }
  return bound;
}

std::string call_text_of(const Function& function, std::span<const Argument> arguments) {
  std::vector<std::string_view> spellings;
  for (const Argument& argument : arguments) spellings.emplace_back(argument.type.spelling());
  return fmt::format("{}({})", function.name, fmt::join(spellings, ", "));
}

std::shared_ptr<const BoundFunction> bind_in_process(const Function& function,
                                                     std::span<const Argument> arguments,
                                                     const BindOptions& options) {
  const std::string call_text = call_text_of(function, arguments);
  try {
    const RunningPlugin loading(*function.environment, call_text);
    const UdfkitFunction& callbacks = function.plugin->callbacks_of(*function.info);
    std::optional<std::size_t> signature;
    std::vector<Type> targets = plan_types(*function.info, arguments, signature);
    // Each round may settle one argument, and change its mind once.
    for (std::size_t round = 0; round <= (signature ? 0 : 2 * arguments.size()); ++round) {
      try {
        return std::make_shared<Bound>(CallSite::Plan{function, &callbacks, call_text, signature,
                                                      bind_arguments(arguments, targets), options});
      } catch (const TypeRequests& requests) {
        grant(requests, arguments, targets);
      }
    }
    fail("initialize keeps asking for other argument types");
  } catch (const Error& error) {
    throw Error(call_text + ": " + error.what() + hint_for(error, *function.info), error.status());
  }
}

}  // namespace udfkit::loader
