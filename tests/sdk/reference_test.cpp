#include <regex>
#include <set>
#include <sstream>

#include "support/checks.hpp"
#include "support/files.hpp"

namespace udfkit::suite {
namespace {

// The types, functions and public methods outside `detail`, found by how clang-format lays them
// out.
std::set<std::string> public_names_in(const std::string& header) {
  const std::regex declaration(
      R"(^(?:(?:class|struct|concept|using|enum class|#define) (\w+)|(?:  )?[\w\[][^=(]* (\w+)\().*)");
  std::set<std::string> names;
  bool is_detail = false;
  bool is_hidden = false;
  std::istringstream lines(header);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("namespace") && line.ends_with("detail {")) is_detail = true;
    if (line.starts_with("}  // namespace") && line.ends_with("detail")) is_detail = false;
    if (line == " private:" || line == " public:" || line == "};" || line == "}")
      is_hidden = line == " private:";
    std::smatch match;
    if (is_detail || is_hidden || !std::regex_match(line, match, declaration)) continue;
    names.insert(match[1].str() + match[2].str());
    // What follows is the body of a free function.
    is_hidden = match[2].matched && line[0] != ' ' && !line.ends_with('}') && !line.ends_with(';');
  }
  return names;
}

}  // namespace

TEST_CASE("the SDK's reference has every public name") {
  const std::string reference = read_file(source_dir / "docs/sdk-reference.md");
  std::set<std::string> names;
  for (const auto& file : fs::recursive_directory_iterator(source_dir / "sdk/include")) {
    if (file.is_regular_file()) names.merge(public_names_in(read_file(file)));
  }
  CHECK((names.contains("Array") && names.contains("evaluate_rows") && names.contains("hash_of")));
  for (const std::string& name : names) {
    if (name.starts_with("UDFKIT_DETAIL") || name.ends_with("_H") || name == "std" ||
        name == "operator")
      continue;
    CHECK_MESSAGE(std::regex_search(reference, std::regex("[`.:< ]" + name + "[`(<,>{ ]")), name);
  }
}

}  // namespace udfkit::suite
