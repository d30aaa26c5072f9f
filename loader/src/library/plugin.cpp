#include "library/plugin.hpp"

#include <cstddef>

#include "library/library.hpp"
#include "manifest/notes.hpp"
#include "store/files.hpp"
#include "text/fail.hpp"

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

}  // namespace

Plugin::Plugin(std::string digest, Manifest manifest, const UdfkitPlugin& table)
    : digest_(std::move(digest)),
      manifest_(std::move(manifest)),
      callbacks_(manifest_.classes.size()) {
  if (table.size < first_plugin_size || table.functions == nullptr)
    fail("has a malformed function table");
  for (std::int64_t index = 0; index < table.function_count; ++index) {
    const UdfkitFunction* function = table.functions[index];
    if (function == nullptr || function->size < first_function_size ||
        function->class_name == nullptr) {
      fail("has a malformed entry in its function table");
    }
    const ClassInfo* info = manifest_.find(function->class_name);
    if (info == nullptr)
      fail("does not match its manifest, which lacks the class '{}'", function->class_name);
    check_callbacks(*function, *info);
    callbacks_[static_cast<std::size_t>(info - manifest_.classes.data())] = function;
  }
  for (std::size_t index = 0; index < callbacks_.size(); ++index) {
    if (callbacks_[index] == nullptr)
      fail("does not match its manifest: it has no code for '{}'",
           manifest_.classes[index].class_name);
  }
}

std::shared_ptr<const Plugin> Plugins::load(std::string_view bytes, std::string_view shown_name) {
  const auto naming_the_file = [&](auto step) {
    try {
      return step();
    } catch (const Error& error) {
      fail("{} {}", shown_name, error.what());
    }
  };
  const std::string digest = sha256(bytes);
  const std::lock_guard lock(mutex_);
  if (const auto found = loaded_.find(digest); found != loaded_.end()) return found->second;

  const ElfFile file = naming_the_file([&] { return read_elf_file(bytes); });
  if (file.manifest_notes.empty()) {
    throw NotAPlugin(fmt::format(
        "{} has no udfkit manifest; a plugin needs UDFKIT_PLUGIN and UDFKIT_FUNCTION", shown_name));
  }
  Manifest manifest = naming_the_file([&] { return parse_manifest(file.manifest_notes); });
  naming_the_file([&] { refuse_clashing_symbols(file.looked_up_symbols); });
  const std::filesystem::path copy = store_.put(bytes, digest);
  auto plugin = naming_the_file([&] {
    return std::make_shared<const Plugin>(digest, std::move(manifest), open_library(copy));
  });
  return loaded_[digest] = std::move(plugin);
}

}  // namespace udfkit::loader
