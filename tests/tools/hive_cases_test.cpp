// tests/hive/cases.jsonl holds queries with the answers that Apache Hive 2.3.10 gave.
#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

#include "support/tool.hpp"

namespace udfkit::test {
namespace {

std::vector<std::string> lines_of(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

bool is_covered(const nlohmann::json& test) {
  static const std::regex absent_function(
      R"(\b(urldecode|split|array|map|explode|posexplode|parse_url_tuple)\()");
  const std::string area = test["area"];
  return (area == "tutorial" || area == "quoting" || area == "lateral") &&
         !std::regex_search(test["sql"].get<std::string>(), absent_function);
}

}  // namespace

TEST_CASE_FIXTURE(WithTool, "the shell gives Hive's answers") {
  for (const std::string& line : lines_of(read_file(source_dir / "tests/hive/cases.jsonl"))) {
    const auto test = nlohmann::json::parse(line);
    if (!is_covered(test)) continue;
    const Finished finished = udfkit({"--auxpath", plugin("tutorial"), "-e", test["sql"]});
    INFO(line, "\n", finished.output, finished.errors);
    if (test.contains("error")) {
      CHECK(finished.status == 1);
      CHECK(finished.errors.starts_with("error: "));
      CHECK(finished.errors.find("INTERNAL") == std::string::npos);
      continue;
    }
    std::vector<std::string> rows = lines_of(finished.output);
    std::vector<std::string> expected = test["rows"];
    if (!test.value("ordered", false)) {
      std::ranges::sort(rows);
      std::ranges::sort(expected);
    }
    CHECK(finished.status == 0);
    CHECK(rows == expected);
  }
}

}  // namespace udfkit::test
