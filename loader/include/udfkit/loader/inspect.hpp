// What a plugin's file says about it. None of it runs, and it may be for another CPU.
#pragma once

#include <filesystem>
#include <map>

#include "udfkit/loader/manifest.hpp"

namespace udfkit::loader {

struct PluginFacts {
  Manifest manifest;
  std::string digest;
  std::string cpu;
  std::vector<std::string> needed_libraries;
  // The latest of each family that it needs, such as "2.34" for "GLIBC".
  std::map<std::string, std::string> symbol_versions;
};

PluginFacts inspect_plugin(const std::filesystem::path& path);

}  // namespace udfkit::loader
