// tests/hive/cases.jsonl holds queries with the answers that Apache Hive 2.3.10 gave.
#include "support/hive_cases.hpp"
#include "support/tool.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithTool, "the shell gives Hive's answers") {
  std::string mode;
  SUBCASE("in the process") { mode = "--format=tsv"; }
  SUBCASE("fenced") { mode = "--fenced"; }
  for (const auto& test : read_cases("cases.jsonl")) {
    const Finished finished = udfkit(
        {mode, "--auxpath", plugin("tutorial") + "," + plugin("conditional"), "-e", test["sql"]});
    INFO(test.dump(), "\n", finished.output, finished.errors);
    if (test.contains("error")) {
      CHECK(finished.status == 1);
      CHECK(finished.errors.starts_with("error: "));
      CHECK_HAS(finished.errors, test["error"]);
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

}  // namespace udfkit::suite
