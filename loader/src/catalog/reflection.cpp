#include "catalog/reflection.hpp"

#include "call/bind.hpp"
#include "call/overloads.hpp"
#include "data/batch_slicer.hpp"
#include "data/normalizer.hpp"
#include "support/fail.hpp"
#include "udfkit/loader/format.hpp"

namespace udfkit::loader {
namespace {

constexpr std::size_t naming_arguments = 2;

// Java's reflection widens nothing. Integers narrow, as they do in every call.
void refuse_widening(const ClassInfo& info, std::span<const Argument> arguments) {
  if (info.signatures.empty()) return;
  const std::vector<Type> types = types_of(arguments);
  const Signature& signature = info.signatures[choose_signature(info.signatures, types)];
  for (std::size_t index = 0; index < types.size(); ++index) {
    const Type& given = types[index];
    const Type& wanted = signature.parameter_for(index);
    const bool narrows =
        given.is_integer() && wanted.is_integer() && given.width() > wanted.width();
    if (given.id() != TypeId::Null && given.id() != wanted.id() && !narrows) {
      fail("{} takes {}, and reflect converts nothing; cast argument {} to {}", info.class_name,
           signature.spelling(), index + naming_arguments + 1, wanted.spelling());
    }
  }
}

class Reflection final : public BoundFunction, public std::enable_shared_from_this<Reflection> {
 public:
  Reflection(Function reflect, std::string call_text, std::span<const Argument> arguments,
             BindOptions options)
      : reflect_(std::move(reflect)),
        call_text_(std::move(call_text)),
        options_{.is_cancelled = std::move(options.is_cancelled)} {
    if (arguments.size() < naming_arguments || arguments[0].type != text_ ||
        arguments[1].type != text_)
      fail("it takes a class and a method, both strings, and then the method's arguments");
    for (const Argument& argument : arguments) {
      arguments_.push_back({argument.type});
      if (!argument.constant) continue;
      const auto& memory = constants_.emplace_back(
          std::make_unique<Normalizer>(argument.type, Normalizer::Mode::Copy));
      arguments_.back().constant = {&memory->normalize(*argument.constant, 0, 1).array()};
    }
    if (!arguments[0].constant || !arguments[1].constant) return;
    Normalizer names[] = {{text_, Normalizer::Mode::Borrow}, {text_, Normalizer::Mode::Borrow}};
    only_target_ = bind_target(class_at(names, {}, 0));
  }

  const ClassInfo& info() const override {
    return only_target_ ? only_target_->info() : reflection_info();
  }
  const std::string& call_text() const override { return call_text_; }
  const Type& result_type() const override { return text_; }
  const Type& partial_type() const override { return text_; }
  StateLayout state_layout() const override { return {}; }
  bool uses_views() const override { return false; }
  bool uses_shared_data() const override {
    return only_target_ && only_target_->uses_shared_data();
  }
  std::string display_string(std::span<const std::string> arguments) const override {
    return fmt::format("{}({})", reflect_.name, fmt::join(arguments, ", "));
  }
  std::unique_ptr<ScalarInstance> make_scalar() const override;
  std::unique_ptr<TableInstance> make_table() const override { fail("reflect is a scalar"); }
  std::unique_ptr<AggregateInstance> make_aggregate() const override {
    fail("reflect is a scalar");
  }

  bool has_one_target() const { return only_target_ != nullptr; }

  std::string class_at(std::span<Normalizer> names, std::span<const Input> inputs,
                       std::int64_t row) const {
    std::string class_name;
    for (std::size_t index = 0; index < naming_arguments; ++index) {
      const Input input = arguments_[index].constant ? *arguments_[index].constant : inputs[index];
      const ColumnView name = names[index].normalize(input, input.array->length == 1 ? 0 : row, 1);
      if (name.is_null(0)) throw Error("must not be NULL").about_argument(index);
      (class_name += index == 0 ? "" : ".") += name.bytes(0);
    }
    return class_name;
  }

  std::shared_ptr<const BoundFunction> bind_target(const std::string& class_name) const {
    if (only_target_) return only_target_;
    const Function target = reflect_.find_class(class_name);
    if (target.info->kind != FunctionKind::Scalar) fail("{} is no scalar function", target.name);
    const auto arguments = std::span(arguments_).subspan(naming_arguments);
    refuse_widening(*target.info, arguments);
    return target.bind(arguments, options_);
  }

 private:
  const Type text_{TypeId::String};
  Function reflect_;
  std::string call_text_;
  BindOptions options_;
  std::vector<std::unique_ptr<Normalizer>> constants_;
  std::vector<Argument> arguments_;
  std::shared_ptr<const BoundFunction> only_target_;
};

class Reflector final : public ScalarInstance {
 public:
  explicit Reflector(std::shared_ptr<const Reflection> reflection)
      : reflection_(std::move(reflection)) {}

  ColumnView evaluate(const Batch& batch, std::int64_t first_row) override {
    constexpr std::size_t full_size = std::size_t{64} << 20;
    offsets_.assign(1, 0);
    bytes_.clear();
    bool goes_row_by_row = !reflection_->has_one_target();
    std::int64_t row = first_row;
    for (; row < batch.row_count && bytes_.size() < full_size; row = first_row + row_count()) {
      Target& target = target_at(batch, row);
      try {
        const ColumnView part =
            target.instance->evaluate(slicer_.slice(batch.arguments.subspan(naming_arguments), row,
                                                    goes_row_by_row ? 1 : batch.row_count - row),
                                      0);
        for (std::int64_t index = 0; index < part.size(); ++index) add_row(&part, index);
      } catch (const Error& error) {
        // As in Hive, a row on which the method throws is NULL.
        const bool is_thrown =
            error.status() == UDFKIT_FAILED || error.status() == UDFKIT_BAD_ARGUMENT;
        if (!is_thrown || !error.row() || target.is_stateful) throw;
        if (std::exchange(goes_row_by_row, true)) add_row(nullptr, 0);
      }
    }
    return {node_.set(row_count(), validity_.as<char>(), offsets_.data(), bytes_.data()),
            reflection_->result_type()};
  }

 private:
  struct Target {
    std::unique_ptr<ScalarInstance> instance;
    bool is_stateful = false;
  };

  std::int64_t row_count() const { return std::ssize(offsets_) - 1; }

  Target& target_at(const Batch& batch, std::int64_t row) {
    const std::string class_name = reflection_->class_at(names_, batch.arguments, row);
    Target& target = targets_[class_name];
    if (target.instance) return target;
    const auto bound = reflection_->bind_target(class_name);
    if (bound->info().is_stateful && !reflection_->has_one_target())
      fail("{} keeps state between rows, so it must be named by constants", class_name);
    return target = {bound->make_scalar(), bound->info().is_stateful};
  }

  void add_row(const ColumnView* column, std::int64_t row) {
    const bool has_value = column != nullptr && !column->is_null(row);
    if (has_value && column->type().id() == TypeId::Binary) fail("a binary result has no text");
    if (has_value) append_text(bytes_, *column, row);
    if (std::ssize(bytes_) > max_offset) throw Error("the result is too large", UDFKIT_TOO_LARGE);
    set_bit(validity_.grow<std::uint64_t>(words_for_bits(row_count() + 1)), row_count(), has_value);
    offsets_.push_back(static_cast<std::int32_t>(bytes_.size()));
  }

  const std::shared_ptr<const Reflection> reflection_;
  Normalizer names_[naming_arguments] = {{Type(TypeId::String), Normalizer::Mode::Borrow},
                                         {Type(TypeId::String), Normalizer::Mode::Borrow}};
  std::map<std::string, Target> targets_;
  BatchSlicer slicer_;
  Buffer validity_;
  std::vector<std::int32_t> offsets_;
  std::string bytes_;
  ArrayNode node_{Type(TypeId::String)};
};

std::unique_ptr<ScalarInstance> Reflection::make_scalar() const {
  return std::make_unique<Reflector>(shared_from_this());
}

}  // namespace

const ClassInfo& reflection_info() {
  static const ClassInfo info = [] {
    ClassInfo made;
    made.class_name = "udfkit.Reflect";
    made.is_deterministic = false;
    made.handles_null = true;
    made.summary = "_FUNC_(class, method, arguments...) - calls class.method, and gives a string";
    made.help =
        "It reaches the scalar classes of added and built-in plugins, with no CREATE FUNCTION. "
        "Arguments are not widened, and a row on which the method fails is NULL.";
    made.examples = {{"_FUNC_('java.lang.Math', 'max', 3, 5)", "5"}};
    return made;
  }();
  return info;
}

std::shared_ptr<const BoundFunction> bind_reflection(const Function& reflect,
                                                     std::span<const Argument> arguments,
                                                     BindOptions options) {
  const std::string call_text = call_text_of(reflect, arguments);
  try {
    return std::make_shared<Reflection>(reflect, call_text, arguments, std::move(options));
  } catch (const Error& error) {
    throw error.about(call_text);
  }
}

}  // namespace udfkit::loader
