#include "catalog/help.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <sstream>

#include "udfkit/loader/text.hpp"

namespace udfkit::loader {

bool matches_pattern(std::string_view name, std::string_view pattern) {
  std::istringstream alternatives(to_lower(pattern));
  for (std::string alternative; std::getline(alternatives, alternative, '|');) {
    std::string glob(trim(alternative));
    std::ranges::replace(glob, '%', '*');
    std::ranges::replace(glob, '.', '?');
    if (fnmatch(glob.c_str(), std::string(name).c_str(), 0) == 0) return true;
  }
  return false;
}

void add_lines(std::vector<std::string>& lines, std::string_view text, std::string_view name) {
  std::istringstream stream(boost::replace_all_copy(std::string(text), "_FUNC_", name));
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
}

void add_summary(std::vector<std::string>& lines, std::string_view summary, std::string_view name) {
  add_lines(lines, summary.empty() ? "There is no documentation for function '_FUNC_'" : summary,
            name);
}

void add_details(std::vector<std::string>& lines, const ClassInfo& info, std::string_view name) {
  add_lines(lines, info.help, name);
  if (!info.examples.empty()) lines.emplace_back("Example:");
  for (const Example& example : info.examples) {
    add_lines(lines,
              fmt::format("  > SELECT {};\n  {}", example.call,
                          boost::replace_all_copy(example.result, "\n", "\n  ")),
              name);
  }
  for (const Signature& signature : info.signatures) {
    lines.push_back(fmt::format("Signature:{}{} -> {}", name, signature.spelling(),
                                signature.result.spelling()));
  }
}

}  // namespace udfkit::loader
