#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
// The library has the sink compiled only for its own kinds of mutex.
#include <spdlog/sinks/base_sink-inl.h>

#include <algorithm>
#include <cstring>

#include "handles.hpp"
#include "support/fork.hpp"

namespace udfkit::capi {
namespace {

class CallbackSink final : public spdlog::sinks::base_sink<loader::LongMutex> {
 public:
  explicit CallbackSink(const UdfkitOptions& options)
      : log_(options.log), context_(options.log_context) {}

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    log_(context_,
         std::clamp<int>(message.level - spdlog::level::debug, UDFKIT_LOG_DEBUG, UDFKIT_LOG_ERROR),
         message.payload.data(), message.payload.size());
  }
  void flush_() override {}

  decltype(UdfkitOptions::log) log_;
  void* context_;
};

template <class Item = std::string>
loader::OptionalList<Item> items_of(const char* const* list) {
  if (list == nullptr) return loader::OptionalList<Item>::left_out();
  loader::OptionalList<Item> items;
  while (*list != nullptr) items.emplace_back(*list++);
  return items;
}

std::vector<const char*> list_of(const std::map<std::string, std::string>& pairs) {
  std::vector<const char*> list;
  for (const auto& [key, value] : pairs) list.insert(list.end(), {key.c_str(), value.c_str()});
  list.push_back(nullptr);
  return list;
}

char* new_text(const std::string& text) {
  char* copy = new char[text.size() + 1]();
  text.copy(copy, text.size());
  return copy;
}

UdfkitOptions in_full(const UdfkitOptions* given) {
  UdfkitOptions options{};
  if (given == nullptr) return options;
  // An option that is ignored could be one that limits what is loaded.
  const std::span bytes(reinterpret_cast<const char*>(given), given->size);
  const std::size_t known = std::min(bytes.size(), sizeof options);
  if (bytes.size() < offsetof(UdfkitOptions, is_interrupted) ||
      std::ranges::any_of(bytes.subspan(known), [](char byte) { return byte != 0; }))
    throw loader::Error("the options have no size, or need a later udfkit");
  std::memcpy(&options, given, known);
  return options;
}

loader::HostOptions host_options_of(const UdfkitOptions& given) {
  using Path = std::filesystem::path;
  loader::HostOptions options{
      .home = given.home != nullptr ? given.home : loader::default_home(),
      .auxpath = items_of<Path>(given.auxpath),
      .worker = given.worker != nullptr ? given.worker : loader::installed_worker(),
      .fences_everything = given.fences_everything != 0,
      .policy = {given.forbids_loading != 0, items_of<Path>(given.allowed_folders),
                 items_of(given.allowed_digests)}};
  if (given.is_interrupted != nullptr) {
    options.is_interrupted = [ask = given.is_interrupted, context = given.interrupt_context] {
      return ask(context) != 0;
    };
  }
  if (given.log != nullptr) {
    options.logger =
        std::make_shared<spdlog::logger>("udfkit", std::make_shared<CallbackSink>(given));
    options.logger->set_level(spdlog::level::debug);
  }
  return options;
}

}  // namespace
}  // namespace udfkit::capi

using namespace udfkit::capi;
namespace loader = udfkit::loader;

void udfkit_free_text(char* text) { delete[] text; }

const UdfkitFailure* udfkit_open(const UdfkitOptions* options, UdfkitHome** home) {
  return guarded([&] { *home = new UdfkitHome{loader::Host(host_options_of(in_full(options)))}; });
}

void udfkit_close(UdfkitHome* home) { delete home; }

const UdfkitFailure* udfkit_start_session(UdfkitHome* home, UdfkitSession** session) {
  return guarded([&] { *session = new UdfkitSession{home->host.start_session()}; });
}

void udfkit_end_session(UdfkitSession* session) { delete session; }

const UdfkitFailure* udfkit_execute(UdfkitSession* session, const char* statements, char** answer) {
  return guarded([&] {
    const std::string lines = loader::execute_script(*session->session, statements);
    if (answer != nullptr) *answer = new_text(lines);
  });
}

const UdfkitFailure* udfkit_add_jar(UdfkitSession* session, const char* source) {
  return guarded([&] {
    session->session->execute(loader::AddResources{loader::ResourceKind::Jar, {source}});
  });
}

const UdfkitFailure* udfkit_add_file(UdfkitSession* session, const char* source) {
  return guarded([&] {
    session->session->execute(loader::AddResources{loader::ResourceKind::File, {source}});
  });
}

const UdfkitFailure* udfkit_set(UdfkitSession* session, const char* key, const char* value) {
  return guarded([&] { session->session->execute(loader::Set{key, value}); });
}

const UdfkitFailure* udfkit_create_function(UdfkitSession* session, const char* name,
                                            const char* class_name, const char* const* jars,
                                            const char* const* files, int32_t flags) {
  const loader::OnConflict on_conflict =
      (flags & UDFKIT_OR_REPLACE) != 0      ? loader::OnConflict::Replace
      : (flags & UDFKIT_IF_NOT_EXISTS) != 0 ? loader::OnConflict::Keep
                                            : loader::OnConflict::Fail;
  return guarded([&] {
    session->session->execute(
        loader::CreateFunction{name, class_name, (flags & UDFKIT_TEMPORARY) != 0, items_of(jars),
                               items_of(files), on_conflict, (flags & UDFKIT_FENCED) != 0});
  });
}

const UdfkitFailure* udfkit_drop_function(UdfkitSession* session, const char* name, int32_t flags) {
  return guarded([&] {
    session->session->execute(loader::DropFunction{name, (flags & UDFKIT_TEMPORARY) != 0,
                                                   (flags & UDFKIT_IF_EXISTS) != 0});
  });
}

const UdfkitFailure* udfkit_list_functions(UdfkitSession* session, char** names) {
  return guarded([&] {
    std::string lines;
    for (const auto& [name, kind] : loader::callable_names(*session->session))
      lines += (lines.empty() ? "" : "\n") + name;
    *names = new_text(lines);
  });
}

const UdfkitFailure* udfkit_find(UdfkitSession* session, const char* name,
                                 const UdfkitFound** found) {
  return guarded([&] {
    auto own = std::make_unique<Found>();
    const loader::Function& function = own->function =
        loader::require_function(*session->session, name);
    own->plugin_file = function.plugin_file();
    own->file_list = list_of(function.file_paths());
    own->setting_list = list_of(function.settings());
    static_cast<UdfkitFound&>(*own) = {.size = sizeof(UdfkitFound),
                                       .name = function.name.c_str(),
                                       .class_name = function.info->class_name.c_str(),
                                       .digest = function.digest().c_str(),
                                       .plugin_path = own->plugin_file->c_str(),
                                       .files = own->file_list.data(),
                                       .settings = own->setting_list.data(),
                                       .kind = static_cast<std::int32_t>(function.info->kind),
                                       .is_deterministic = function.info->is_deterministic,
                                       .is_stateful = function.info->is_stateful,
                                       .forwards_on_close = function.info->forwards_on_close,
                                       .is_fenced = function.is_fenced};
    *found = own.release();
  });
}

void udfkit_free_found(const UdfkitFound* found) { delete static_cast<const Found*>(found); }
