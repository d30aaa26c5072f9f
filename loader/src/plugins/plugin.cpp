#include "plugins/plugin.hpp"

#include <cstddef>

#include "plugins/library.hpp"
#include "plugins/notes.hpp"
#include "support/fail.hpp"
#include "support/files.hpp"
#include "udfkit/loader/limits.hpp"

namespace udfkit::loader {
namespace {

// The sizes of revision 1, which every plugin's structs reach.
constexpr std::size_t first_plugin_size = offsetof(UdfkitPlugin, functions) + sizeof(void*);
constexpr std::size_t first_function_size = offsetof(UdfkitFunction, terminate) + sizeof(void*);

void check_callbacks(const UdfkitFunction& function, const ClassInfo& info) {
  const auto require = [&](auto callback, std::string_view name) {
    if (callback == nullptr)
      fail("has no {} for the {} class '{}'", name, name_of(info.kind), info.class_name);
  };
  if (function.kind != static_cast<std::int64_t>(info.kind)) {
    fail("does not match its manifest: the code of '{}' is no {} function", info.class_name,
         name_of(info.kind));
  }
  require(function.initialize, "initialize");
  switch (info.kind) {
    case FunctionKind::Scalar: return require(function.evaluate, "evaluate");
    case FunctionKind::Table:
      if (info.forwards_on_close) require(function.close, "close");
      return require(function.process, "process");
    case FunctionKind::Aggregate:
      require(function.create_states, "create_states");
      require(function.iterate, "iterate");
      require(function.terminate_partial, "terminate_partial");
      require(function.merge, "merge");
      require(function.combine, "combine");
      return require(function.terminate, "terminate");
  }
}

// In the order of the manifest's classes.
std::vector<const UdfkitFunction*> match_table(const UdfkitPlugin& table,
                                               const Manifest& manifest) {
  if (table.size < first_plugin_size || table.functions == nullptr)
    fail("has a malformed function table");
  std::vector<const UdfkitFunction*> callbacks(manifest.classes.size());
  for (std::int64_t index = 0; index < table.function_count; ++index) {
    const UdfkitFunction* function = table.functions[index];
    if (function == nullptr || function->size < first_function_size ||
        function->class_name == nullptr) {
      fail("has a malformed entry in its function table");
    }
    const ClassInfo* info = manifest.find(function->class_name);
    if (info == nullptr)
      fail("does not match its manifest, which lacks the class '{}'", function->class_name);
    check_callbacks(*function, *info);
    callbacks[static_cast<std::size_t>(info - manifest.classes.data())] = function;
  }
  for (std::size_t index = 0; index < callbacks.size(); ++index) {
    if (callbacks[index] == nullptr)
      fail("does not match its manifest: it has no code for '{}'",
           manifest.classes[index].class_name);
  }
  return callbacks;
}

template <class Step>
auto naming(std::string_view shown_name, Step step) {
  try {
    return step();
  } catch (const Error& error) {
    fail("{} {}", shown_name, error.what());
  }
}

}  // namespace

Plugin::Plugin(std::string digest, Manifest manifest, std::vector<OwnSymbol> symbols,
               std::shared_ptr<Store> store, std::filesystem::path in_place)
    : digest_(std::move(digest)),
      manifest_(std::move(manifest)),
      symbols_(std::move(symbols)),
      store_(std::move(store)),
      in_place_(std::move(in_place)) {}

Lease Plugin::file() const {
  return in_place_.empty() ? store_->get(ResourceKind::Jar, digest_)
                           : std::make_shared<StoredFile>(in_place_);
}

void Plugin::open(std::string_view shown_name) const {
  const std::lock_guard lock(mutex_);
  if (!callbacks_.empty()) return;
  naming(shown_name, [&] { refuse_clashing_symbols(symbols_); });
  const Lease copy = file();
  auto callbacks =
      naming(shown_name, [&] { return match_table(open_library(copy->path), manifest_); });
  const ForkDelay delay;
  callbacks_ = std::move(callbacks);
}

const UdfkitFunction& Plugin::callbacks_of(const ClassInfo& info) const {
  open("the plugin " + manifest_.name);
  return *callbacks_[static_cast<std::size_t>(&info - manifest_.classes.data())];
}

std::shared_ptr<const Plugin> Plugins::find(const std::string& digest) {
  const std::lock_guard lock(mutex_);
  const auto found = known_.find(digest);
  return found != known_.end() ? found->second : nullptr;
}

std::shared_ptr<const Plugin> Plugins::from_bytes(std::string_view bytes, const std::string& digest,
                                                  std::string_view shown_name,
                                                  const std::filesystem::path& in_place) {
  if (auto known = find(digest)) return known;
  ElfFile file = naming(shown_name, [&] { return read_elf_file(bytes); });
  if (file.manifest_notes.empty()) {
    throw NotAPlugin(fmt::format(
        "{} has no udfkit manifest; a plugin needs UDFKIT_PLUGIN and UDFKIT_FUNCTION", shown_name));
  }
  Manifest manifest = naming(shown_name, [&] { return parse_manifest(file.manifest_notes); });
  auto plugin = std::make_shared<const Plugin>(digest, std::move(manifest),
                                               std::move(file.looked_up_symbols), store_, in_place);
  const std::lock_guard lock(mutex_);
  return known_.try_emplace(digest, std::move(plugin)).first->second;
}

std::shared_ptr<const Plugin> Plugins::from_store(const std::string& digest) {
  if (auto known = find(digest)) return known;
  const Lease copy = store_->get(ResourceKind::Jar, digest);
  return from_bytes(read_file(copy->path, max_file_size), digest, copy->path.string());
}

}  // namespace udfkit::loader
