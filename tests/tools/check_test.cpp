#include <sched.h>

#include <nlohmann/json.hpp>

#include "support/tool.hpp"
#include "support/versions.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithTool, "check finds each planted mistake, with a small input") {
  const Finished finished = udfkit(
      {"check", plugin("mistakes"), "--seed", "7", "--hiveconf", "udfkit.fence.timeout=1.5"});
  CHECK(finished.status == 1);
  CHECK_HAS(finished.output, "--seed 7\n");
  CHECK_HAS(finished.output, "ok     mistakes.Counted\n");
  const std::pair<std::string, std::string> findings[] = {
      {"WrongExample", "the example half(3) gives '1', but says '1.5'"},
      {"CrashOnComma", "it crashed: Illegal instruction (signal 4)\n       input: (\",\")"},
      {"CrashInInitialize", "in initialize"},
      {"HangOnNegative", "one call took more than"},
      {"Greedy", "ran out of memory"},
      {"Ticket", "declared deterministic"},
      {"Previous", "not declared stateful"},
      {"ShareOfBatch", "cut into batches"},
      {"FirstByte", "not valid UTF-8"},
      {"TooManyDigits", "too many digits"},
      {"MergeForgets", "are then merged"},
      {"PartialForgets", "cross as partials"},
      {"StateInObject", "other groups"},
      {"PointsIntoItself", "its state is moved"},
      {"Joined", "order of the rows"},
      {"MergesEmptyAsZero", "are then merged"},
      {"PointerInPartial", "input: ("},
      {"StrictAndForgetful", "are then merged"},
      {"RandomAndCrashing", "it crashed"},
      {"CountsOn", "not declared stateful"},
      {"ShortBuffer", "it crashed"},
      {"RowsOfLastCall", "declared deterministic"}};
  for (const auto& finding : findings) {
    const std::size_t start = std::min(
        finished.output.find("FAILED mistakes." + finding.first + ":"), finished.output.size());
    INFO(finding.first);
    CHECK_HAS(finished.output.substr(start, finished.output.find("\nFAILED", start) - start),
              finding.second);
  }
  CHECK(finished.output.ends_with("2 passed, 22 failed, 1 untried\n"));
}

TEST_CASE_FIXTURE(WithTool, "check passes no function on rows that had no effect") {
  const std::string source = folder.write("idle.cpp", R"(
    #include <udfkit/udfkit.hpp>
    UDFKIT_PLUGIN("idle", "1");
    struct Sketch {
      using State = int;
      void iterate(State& state, std::string_view text) const { state += text == "a sketch"; }
      void merge(State&, const State&) const {}
      int terminate(const State& state) const { return state; }
    };
    struct Parse {
      std::optional<int> evaluate(std::string_view text) const { return text == "a sketch" ? std::optional(1) : std::nullopt; }
    };
    UDFKIT_FUNCTION(Sketch);
    UDFKIT_FUNCTION(Parse);)");
  const std::string output = output_of(
      {"check", folder.compile("idle.so", source, {"-fvisibility=hidden", "-fno-gnu-unique"})});
  CHECK_HAS(output, "untried Sketch: no row that it accepted changes its answer");
  CHECK_HAS(output, "untried Parse: no row that it accepted gives anything but NULL");
}

TEST_CASE_FIXTURE(WithTool, "check finds a data race even on one core") {
  std::vector<std::string> words = command({"check", plugin("races"), "--seed", "7"});
  words.insert(words.begin(), {"taskset", "-c", std::to_string(sched_getcpu())});
  const std::string output = run(words).output;
  for (const std::string kind : {"Scalar", "Table", "Aggregate"})
    CHECK_HAS(output, "FAILED races." + kind + ": ");
  CHECK_HAS(output, "on another thread");
  CHECK(output.ends_with("2 passed, 3 failed\n"));
}

TEST_CASE_FIXTURE(WithTool, "every sample plugin passes its check") {
  for (const char* name : {"tutorial", "collections", "conditional", "plain_c"})
    CHECK(output_of({"check", plugin(name), "--seed", "1"}).ends_with(" passed, 0 failed\n"));
  // assert_true gives only NULL, and in_file needs a file's name.
  CHECK_HAS(output_of({"check", plugin("hive"), "--seed", "1"}), " passed, 0 failed, 2 untried");
  const std::string init =
      folder.write("init.sql", "add file " + (source_dir / "demo/genres.tsv").string());
  CHECK(output_of({"check", plugin("dictionary"), "-i", init}).ends_with("1 passed, 0 failed\n"));
  CHECK(!fs::exists(folder / "home"));
}

TEST_CASE_FIXTURE(WithTool, "inspect shows a plugin, and runs none of it") {
  const std::string path = folder.compile("m.so", source_dir / "tests/plugins/minimal.c",
                                          {"-DMARKER=\"" + folder / "ran\""});
  std::string foreign = read_file(path);
  foreign[18] = '\xF3';
  CHECK_HAS(output_of({"inspect", folder.write("foreign.so", foreign)}), "RISC-V");
  CHECK_HAS(output_of({"inspect", path}), "Answer (scalar)");
  CHECK(!fs::exists(folder / "ran"));
  const Json facts = Json::parse(output_of({"inspect", plugin("tutorial"), "--json"}));
  CHECK(facts["sha256"] == digest_of(plugin("tutorial")));
  CHECK(facts["classes"].size() == 7);
  CHECK_HAS(facts["needed_libraries"].dump(), "libstdc++.so.6");
  for (const std::string family : {"GLIBC", "GLIBCXX"}) {
    const std::string latest =
        "readelf -V \"$0\" | grep -o '" + family + "_[0-9.]*' | sort -V | tail -1";
    CHECK(run({"sh", "-c", latest, plugin("tutorial")}).output ==
          family + "_" + facts["symbol_versions"][family].get<std::string>() + "\n");
  }
  CHECK_HAS(udfkit({"inspect", source_dir / "README.md"}).errors, "not a shared library");
  CHECK(udfkit({"inspect"}).status == 2);
}

}  // namespace udfkit::suite
