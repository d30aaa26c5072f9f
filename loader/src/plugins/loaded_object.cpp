#include "plugins/loaded_object.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <bit>
#include <boost/algorithm/string/split.hpp>
#include <fstream>
#include <span>
#include <sstream>

#include "support/files.hpp"

namespace udfkit::loader {

std::optional<LoadedObject> LoadedObject::find(const std::string& name) {
  void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return std::nullopt;
  return LoadedObject(static_cast<link_map*>(handle));
}

LoadedObject LoadedObject::program() {
  return LoadedObject(static_cast<link_map*>(dlopen(nullptr, RTLD_LAZY)));
}

std::optional<LoadedObject> LoadedObject::at(const void* address) {
  Dl_info ignored{};
  void* object = nullptr;
  if (address == nullptr || dladdr1(address, &ignored, &object, RTLD_DL_LINKMAP) == 0)
    return std::nullopt;
  return LoadedObject(static_cast<link_map*>(object));
}

std::optional<LoadedObject> LoadedObject::look_up(const Symbol& symbol) const {
  const std::optional<LoadedObject> owner = at(dlsym(object_, symbol.name.c_str()));
  // A library without versions serves every version of a symbol.
  if (!owner || symbol.version.empty() || !owner->dynamic_value(DT_VERDEF)) return owner;
  return at(dlvsym(object_, symbol.name.c_str(), symbol.version.c_str()));
}

std::string LoadedObject::shown_name() const {
  return *object_->l_name != '\0' ? object_->l_name : "the program itself";
}

std::string LoadedObject::mapped_file() const {
  const auto address = reinterpret_cast<std::uintptr_t>(object_->l_ld);
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    char dash = 0;
    std::istringstream(line) >> std::hex >> start >> dash >> end;
    if (start <= address && address < end)
      return line.substr(std::min(line.find('/'), line.size()));
  }
  return "";
}

std::string LoadedObject::stored_digest() const {
  const std::string stem = std::filesystem::path(object_->l_name).stem();
  return is_sha256(stem) ? stem : "";
}

std::vector<std::string> LoadedObject::needed_libraries() const { return dynamic_names(DT_NEEDED); }

std::string LoadedObject::run_path() const {
  const std::vector<std::string> paths =
      dynamic_names(dynamic_value(DT_RUNPATH) ? DT_RUNPATH : DT_RPATH);
  return paths.empty() ? "" : paths[0];
}

std::optional<std::uintptr_t> LoadedObject::dynamic_value(std::int64_t tag) const {
  for (const Elf64_Dyn* entry = object_->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return std::nullopt;
}

std::vector<std::string> LoadedObject::dynamic_names(std::int64_t tag) const {
  // The linker turns this into an address, unless the dynamic section is read-only.
  std::uintptr_t table = dynamic_value(DT_STRTAB).value_or(0);
  if (table < object_->l_addr) table += object_->l_addr;
  std::vector<std::string> names;
  for (const Elf64_Dyn* entry = object_->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag)
      names.emplace_back(std::bit_cast<const char*>(table + entry->d_un.d_val));
  }
  return names;
}

std::vector<std::string> search_path(const std::string& run_path) {
  std::vector<std::string> folders;
  boost::split(folders, run_path, [](char c) { return c == ':'; });
  std::erase(folders, "");
  void* program = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  dlinfo(program, RTLD_DI_SERINFOSIZE, &size);
  std::vector<Dl_serinfo> memory(size.dls_size / sizeof size + 1, size);
  dlinfo(program, RTLD_DI_SERINFO, memory.data());
  for (const Dl_serpath& each : std::span(&memory[0].dls_serpath[0], size.dls_cnt))
    folders.emplace_back(each.dls_name);
  return folders;
}

}  // namespace udfkit::loader
