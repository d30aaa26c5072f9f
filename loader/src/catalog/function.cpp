// A function that the catalog has found, and the choice among the three ways to bind it.
#include "call/bind.hpp"
#include "call/instants.hpp"
#include "call/overloads.hpp"
#include "catalog/reflection.hpp"
#include "fence/fenced_function.hpp"

namespace udfkit::loader {
namespace {

std::shared_ptr<const std::filesystem::path> path_of(const SharedObject& object) {
  const Lease file = object.file();
  return {file, &file->path};
}

}  // namespace

const std::string& Function::digest() const { return plugin->digest(); }

std::shared_ptr<const std::filesystem::path> Function::plugin_file() const {
  return path_of(*plugin->object());
}

std::map<std::string, std::shared_ptr<const std::filesystem::path>> Function::library_files()
    const {
  std::map<std::string, std::shared_ptr<const std::filesystem::path>> files;
  for (const SharedObjectPointer& library : plugin->libraries())
    files[library->elf.soname] = path_of(*library);
  return files;
}

bool Function::is_same_as(const Function& other) const {
  // `reflect` looks its class up among the plugins that its session had, which may differ.
  return !find_class && !other.find_class && plugin == other.plugin && info == other.info &&
         name == other.name && is_fenced == other.is_fenced &&
         environment->settings == other.environment->settings &&
         environment->file_paths == other.environment->file_paths;
}

const std::map<std::string, std::string>& Function::settings() const {
  return environment->settings;
}

const std::map<std::string, std::string>& Function::file_paths() const {
  return environment->file_paths;
}

std::vector<Type> Function::types_in_zone(std::span<const Type> given) const {
  return loader::types_in_zone(*info, given);
}

Function Function::in_zone(const std::string& zone) const {
  const auto changed = std::make_shared<Environment>(*environment);
  changed->settings["hive.local.time.zone"] = zone;
  Function function = *this;
  function.environment = changed;
  return function;
}

std::shared_ptr<const BoundFunction> Function::bind(std::span<const Argument> arguments,
                                                    BindOptions options) const {
  if (environment->hooks.on_bind) environment->hooks.on_bind(name, arguments);
  for (const Lease& lease : environment->leases) lease->renew();
  if (find_class) return bind_reflection(*this, arguments, std::move(options));
  if (is_fenced) {
    return std::make_shared<FencedFunction>(*this, call_text_of(*this, arguments),
                                            bind_arguments(arguments, types_of(arguments)),
                                            std::move(options));
  }
  return bind_in_process(*this, arguments, options);
}

}  // namespace udfkit::loader
