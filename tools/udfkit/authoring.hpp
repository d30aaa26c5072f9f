// The commands for a plugin's author. Each prints its answer.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace udfkit::tool {

// `prefix` is where udfkit is installed.
void write_new_project(const std::filesystem::path& folder, bool is_in_c,
                       const std::filesystem::path& prefix);

void print_inspection(const std::filesystem::path& plugin,
                      const std::vector<std::filesystem::path>& libraries, bool as_json);

}  // namespace udfkit::tool
