// Holds what a plugin needs against what common distributions have.
#include <fmt/format.h>

#include <cstring>

#include "plugins/elf_file.hpp"
#include "udfkit/loader/inspect.hpp"

namespace udfkit::loader {
namespace {

// With the versions that it was released with. An update may raise the last two.
struct Distribution {
  const char* name;
  const char* glibc;
  const char* glibcxx;
  const char* cxxabi;
};

constexpr Distribution distributions[] = {{"RHEL 7", "2.17", "3.4.19", "1.3.7"},
                                          {"RHEL 8", "2.28", "3.4.25", "1.3.11"},
                                          {"RHEL 9", "2.34", "3.4.29", "1.3.13"},
                                          {"RHEL 10", "2.39", "3.4.33", "1.3.15"},
                                          {"Amazon Linux 2", "2.26", "3.4.24", "1.3.11"},
                                          {"Amazon Linux 2023", "2.34", "3.4.29", "1.3.13"},
                                          {"Debian 11", "2.31", "3.4.28", "1.3.12"},
                                          {"Debian 12", "2.36", "3.4.30", "1.3.13"},
                                          {"Debian 13", "2.41", "3.4.33", "1.3.15"},
                                          {"Ubuntu 20.04", "2.31", "3.4.28", "1.3.12"},
                                          {"Ubuntu 22.04", "2.35", "3.4.30", "1.3.13"},
                                          {"Ubuntu 24.04", "2.39", "3.4.33", "1.3.15"}};

std::string in_words(const std::vector<std::string>& items, std::string_view last_joint) {
  if (items.size() == 1) return items[0];
  return fmt::format("{} {} {}", fmt::join(items.begin(), items.end() - 1, ", "), last_joint,
                     items.back());
}

std::string needed_version(const PluginFacts& facts, const std::string& family) {
  const auto found = facts.symbol_versions.find(family);
  return found != facts.symbol_versions.end() ? found->second : "";
}

}  // namespace

std::vector<std::string> describe_reach(const PluginFacts& facts) {
  const auto needs_more = [&](const std::string& family, const char* offered) {
    return strverscmp(needed_version(facts, family).c_str(), offered) > 0;
  };
  std::vector<std::string> with_old_glibc;
  std::vector<std::string> with_old_cpp_library;
  for (const Distribution& each : distributions) {
    if (needs_more("GLIBC", each.glibc)) {
      with_old_glibc.emplace_back(each.name);
    } else if (needs_more("GLIBCXX", each.glibcxx) || needs_more("CXXABI", each.cxxabi)) {
      with_old_cpp_library.emplace_back(each.name);
    }
  }
  std::vector<std::string> missing = facts.needed_libraries;
  std::erase_if(missing, is_system_runtime);

  std::vector<std::string> sentences;
  if (!with_old_glibc.empty())
    sentences.push_back(fmt::format("It will not load on {}, whose glibc is older than {}.",
                                    in_words(with_old_glibc, "or"),
                                    needed_version(facts, "GLIBC")));
  if (!with_old_cpp_library.empty())
    sentences.push_back(
        fmt::format("It will not load on {}, whose libstdc++ is too old, unless the host brings a "
                    "newer one, as the shell of a release and conda's Python do.",
                    in_words(with_old_cpp_library, "or")));
  if (facts.pinned_libraries.empty() && !sentences.empty())
    sentences.emplace_back(
        "The preset `portable` of a project from `udfkit new` builds a plugin that loads there "
        "too.");
  if (!facts.pinned_libraries.empty() && !with_old_cpp_library.empty())
    sentences.emplace_back("A FENCED function can also pin libstdc++.so.6 and libgcc_s.so.1.");
  if (!missing.empty())
    sentences.push_back(
        fmt::format("It will not load on a machine that lacks {}. To bring a library along, name "
                    "it or its folder beside the "
                    "plugin in ADD JAR or USING.",
                    in_words(missing, "or")));
  sentences.push_back(
      sentences.empty()
          ? fmt::format(
                "It loads on any {} Linux with glibc 2.17 or later, such as RHEL 7, but not "
                "on one without glibc, such as Alpine.",
                facts.cpu)
          : fmt::format("It will not load on any CPU but {}, or without glibc, as on Alpine.",
                        facts.cpu));
  return sentences;
}

}  // namespace udfkit::loader
