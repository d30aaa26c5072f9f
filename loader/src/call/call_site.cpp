#include "call/call_site.hpp"

#include <spdlog/logger.h>

#include <algorithm>
#include <bit>

#include "support/fail.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

const CallSite& site_of(const UdfkitHost* host) {
  return *static_cast<const CallSite*>(host->host_data);
}

const char* look_up(const std::map<std::string, std::string>& values, const char* key) {
  const auto found = values.find(key);
  return found == values.end() ? nullptr : found->second.c_str();
}

UdfkitHost make_host(CallSite& site) {
  return {
      .size = sizeof(UdfkitHost),
      .log =
          [](const UdfkitHost* host, std::int32_t level, const char* message,
             std::size_t length) noexcept {
            const Function& function = site_of(host).plan().function;
            const auto spdlog_level = static_cast<spdlog::level::level_enum>(
                spdlog::level::debug + std::clamp<int>(level, UDFKIT_LOG_DEBUG, UDFKIT_LOG_ERROR));
            function.environment->logger->log(spdlog_level, "{}: {}", function.name,
                                              std::string_view(message, length));
          },
      .get_setting =
          [](const UdfkitHost* host, const char* key) noexcept {
            site_of(host).shared_data().note_input(SharedData::Source::Setting, key);
            return look_up(site_of(host).plan().function.environment->settings, key);
          },
      .get_file_path =
          [](const UdfkitHost* host, const char* name) noexcept {
            site_of(host).shared_data().note_input(SharedData::Source::File, name);
            return look_up(site_of(host).plan().function.environment->file_paths, name);
          },
      .is_cancelled = [](const UdfkitHost* host) noexcept -> std::int32_t {
        return site_of(host).is_cancelled();
      },
      .host_data = &site};
}

UdfkitStatus share(const UdfkitCall* call, UdfkitShared* shared, UdfkitError* error) try {
  if (shared->size < sizeof(UdfkitShared) || shared->make == nullptr)
    fail("its request for shared data is malformed");
  return site_of(call->host).shared_data().share(*shared, *error);
} catch (const Error& failure) {
  *fmt::format_to_n(error->message, error->message_capacity - 1, "{}", failure.what()).out = '\0';
  return failure.status();
} catch (const std::bad_alloc&) {
  return UDFKIT_OUT_OF_MEMORY;
}

std::string default_message(UdfkitStatus status) {
  switch (status) {
    case UDFKIT_BAD_ARGUMENT: return "was refused";
    case UDFKIT_OUT_OF_MEMORY: return "ran out of memory";
    case UDFKIT_TOO_LARGE: return "the result has 2 GiB or more of data in one row or batch";
    case UDFKIT_CANCELLED: return "cancelled";
    default: return fmt::format("failed with status {} and no message", status);
  }
}

Type parse_answer(const char* spelling, std::string_view what) {
  if (spelling == nullptr) fail("initialize gave no {} type", what);
  try {
    return Type::parse(spelling);
  } catch (const Error& error) {
    fail("initialize gave a bad {} type: {}", what, as_valid_text(error.what()));
  }
}

StateLayout state_layout_of(const UdfkitBinding& answers, const UdfkitFunction& callbacks) {
  const StateLayout layout{static_cast<std::size_t>(answers.state_size),
                           static_cast<std::size_t>(answers.state_alignment),
                           answers.state_is_plain != 0};
  if (layout.size < 1 || layout.size > (1U << 20) || !std::has_single_bit(layout.alignment) ||
      layout.alignment > 64) {
    fail(
        "initialize gave a state of {} bytes aligned to {}; it may have 1 byte to 1 MiB, aligned "
        "to a power of two up to 64",
        answers.state_size, answers.state_alignment);
  }
  if (!layout.is_plain && callbacks.destroy_states == nullptr)
    fail("its state is not plain, but it has no destroy_states");
  return layout;
}

}  // namespace

UdfkitError* ErrorSlot::fresh() {
  message_[0] = '\0';
  error_ = {sizeof error_, message_, sizeof message_, -1, -1};
  return &error_;
}

Error ErrorSlot::to_error(UdfkitStatus status) {
  std::string message = as_valid_text({message_, strnlen(message_, sizeof message_)});
  if (message.empty()) message = default_message(status);
  const bool is_known = UDFKIT_FAILED <= status && status <= UDFKIT_CANCELLED;
  const bool has_row = 0 <= error_.row && error_.row <= max_offset;
  const Error error(message, is_known ? status : UDFKIT_FAILED,
                    has_row ? std::optional(error_.row) : std::nullopt);
  return error_.argument >= 0 ? error.about_argument(static_cast<std::size_t>(error_.argument))
                              : error;
}

CallSite::CallSite(Plan plan) : plan_(std::move(plan)), host_(make_host(*this)) {
  for (const BoundArgument& argument : plan_.arguments) {
    types_.push_back(&argument.target.abi());
    constants_.push_back(argument.constant ? &argument.constant->array() : nullptr);
  }
  UdfkitBinding answers{};
  unused_ = initialize(Round::First, binding_, answers);
  shared_ = {answers.shared, [this, release = answers.release_shared](void* shared) {
               const RunningPlugin releasing = enter();
               if (release != nullptr) release(shared);
             }};
  read_answers(answers, binding_);
}

PluginInstance CallSite::initialize(Round round, Binding& binding, UdfkitBinding& answers) const {
  TypeRequests requests;
  const UdfkitCall call{
      .size = sizeof call,
      .host = &host_,
      .signature = plan_.signature ? static_cast<std::int64_t>(*plan_.signature) : -1,
      .argument_count = std::ssize(types_),
      .argument_types = types_.data(),
      .constants = constants_.data(),
      .is_distinct = plan_.options.is_distinct,
      .prefers_views = plan_.options.prefers_views,
      .shared = shared_.get(),
      .request_type =
          [](const UdfkitCall* self, std::int64_t argument, const char* spelling) noexcept {
            static_cast<TypeRequests*>(self->host_data)->spellings[argument] =
                as_valid_text(spelling);
          },
      .host_data = &requests,
      .share = share};
  binding.accepts_null.assign(types_.size(), plan_.function.info->handles_null);
  answers.size = sizeof answers;
  answers.accepts_null = binding.accepts_null.data();
  ErrorSlot error;
  const SharedData::Initializing initializing(shared_data_);
  const RunningPlugin running = enter();
  const UdfkitStatus status =
      plan_.callbacks->initialize(plan_.callbacks, &call, &answers, error.fresh());
  if (status == UDFKIT_MORE && round == Round::First) throw TypeRequests(std::move(requests));
  if (status != UDFKIT_OK) throw error.to_error(status);
  return {answers.instance, [this, release = plan_.callbacks->release](void* instance) {
            const RunningPlugin releasing = enter();
            if (release != nullptr) release(instance);
          }};
}

void CallSite::read_answers(const UdfkitBinding& answers, Binding& binding) const {
  const ClassInfo& info = *plan_.function.info;
  if (plan_.signature) {
    binding.result_type = info.signatures[*plan_.signature].result;
    if (answers.result_type != nullptr &&
        parse_answer(answers.result_type, "result") != binding.result_type) {
      fail("initialize gave another result type than the manifest's {}",
           binding.result_type.spelling());
    }
  } else {
    binding.result_type = parse_answer(answers.result_type, "result");
  }
  if (info.kind == FunctionKind::Table && binding.result_type.id() != TypeId::Struct) {
    fail("a table function's result must be a struct of its columns, but is {}",
         binding.result_type.spelling());
  }
  if (info.kind == FunctionKind::Aggregate) {
    binding.partial_type = parse_answer(answers.partial_type, "partial");
    binding.state = state_layout_of(answers, *plan_.callbacks);
  }
  binding.uses_views = answers.uses_views != 0;
}

PluginInstance CallSite::make_instance() const {
  if (const std::lock_guard lock(mutex_); unused_) return std::move(unused_);
  try {
    Binding binding;
    UdfkitBinding answers{};
    PluginInstance instance = initialize(Round::Later, binding, answers);
    read_answers(answers, binding);
    if (binding != binding_) fail("initialize gave different answers for the same arguments");
    return instance;
  } catch (const Error& error) {
    throw named(error);
  }
}

void CallSite::keep_unused(PluginInstance instance) const {
  const std::lock_guard lock(mutex_);
  std::swap(unused_, instance);
}

Error CallSite::named(const Error& error, std::int64_t first_row) const {
  return Error(plan_.call_text + ": " + error.what(), error.status(),
               error.row() ? std::optional(*error.row() + first_row) : std::nullopt);
}

}  // namespace udfkit::loader
