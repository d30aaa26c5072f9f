#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <fstream>
#include <map>
#include <regex>
#include <sstream>

#include "authoring.hpp"
#include "udfkit/loader/error.hpp"

namespace udfkit::tool {
namespace {

namespace fs = std::filesystem;

// It serves as a C++ namespace and as a CMake target.
std::string project_name_for(const fs::path& folder) {
  const std::string name = std::regex_replace(
      fs::weakly_canonical(fs::absolute(folder) / "x").parent_path().filename().string(),
      std::regex("[^A-Za-z0-9]+"), "_");
  static const std::regex unusable(
      "[^A-Za-z].*|all|clean|edit_cache|help|install|package|test|unit_tests|udfkit|std|main|and|"
      "auto|bool|break|case|catch|char|class|concept|const|"
      "continue|default|delete|do|double|else|enum|explicit|export|extern|false|float|for|friend|"
      "goto|if|inline|int|long|mutable|namespace|new|not|"
      "operator|or|private|protected|public|register|requires|return|short|signed|static|struct|"
      "switch|template|this|throw|true|try|typedef|"
      "typename|union|unsigned|using|virtual|void|volatile|while|xor|time|clock|index|random|log|"
      "exp|round|abs|div|free|link|read|write|select|signal|system|"
      "rand|remove|rename|sync|exit|floor|pow|sin|cos|tan|sqrt|unix|linux|");
  return std::regex_match(name, unusable) ? "plugin_" + name : name;
}

}  // namespace

void write_new_project(const fs::path& folder, bool is_in_c, const fs::path& prefix) {
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
    throw loader::Error(folder.string() + " exists and is not an empty folder");
  const std::string name = project_name_for(folder);
  const auto filled = [&](const std::string& file) {
    std::ifstream source(prefix / "share/udfkit/templates" / file);
    std::ostringstream bytes;
    if (!(bytes << source.rdbuf()))
      throw loader::Error("the template " + file + " is missing from " + prefix.string());
    std::string text =
        boost::replace_all_copy(bytes.str(), file.ends_with(".c") ? "plain_c" : "starter", name);
    boost::replace_all(text, "@languages@", is_in_c ? "C" : "CXX");
    boost::replace_all(text, "@source@", is_in_c ? "plugin.c" : "plugin.cpp");
    return boost::replace_all_copy(text, "@prefix@", prefix.string());
  };
  std::map<std::string, std::string> files{{"CMakeLists.txt", filled("CMakeLists.txt.in")},
                                           {"CMakePresets.json", filled("CMakePresets.json")},
                                           {"cmake/Portable.cmake", filled("cmake/Portable.cmake")},
                                           {"README.md", filled("README.md")},
                                           {".gitignore", "/build/\n"}};
  if (is_in_c) {
    files["plugin.c"] = filled("plain_c.c");
  } else {
    files["CMakeLists.txt"] += filled("cpp/CMakeLists.txt.in");
    for (const std::string file : {"functions.hpp", "plugin.cpp", "tests.cpp"})
      files[file] = filled("cpp/" + file);
  }
  fs::create_directories(folder / "cmake");
  for (const auto& [file, text] : files) {
    if (!(std::ofstream(folder / file) << text << std::flush))
      throw loader::Error("cannot write " + (folder / file).string());
  }
  fmt::print(
      "Wrote {0}. In that folder, run:\n"
      "  cmake --workflow --preset default\n"
      "  udfkit -e \"CREATE PLUGIN {1} USING JAR build/{1}.so; SELECT sum_of_squares(3)\"\n"
      "After each new build:\n"
      "  udfkit check build/{1}.so && udfkit -e \"RELOAD PLUGIN {1}\"\n",
      folder.string(), name);
}

}  // namespace udfkit::tool
