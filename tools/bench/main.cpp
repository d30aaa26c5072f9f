// Times each plugin function beside its baseline, in turn and in one process.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "native.hpp"
#include "timing.hpp"
#include "udfkit/loader/error.hpp"

namespace udfkit::bench {
namespace {

struct Pair {
  std::string work;
  std::string baseline_name;
  std::string query;  // {} stands for the function.
  std::string function;
  std::string baseline;
  bool baseline_copies = false;  // Its strings have offsets rather than views.
};

const std::string add_query = "SELECT sum({}(a, b)) FROM t";
const std::string strip_query = "SELECT sum(strlen({}(s))) FROM t";
const std::string decode_query = "SELECT sum(strlen({}(u))) FROM t";
const std::string mean_query = "SELECT round(sum(m)) FROM (SELECT {}(x) AS m FROM t GROUP BY b)";

const std::vector<Pair> pairs = {
    {"test_add", "native", add_query, "test_add", "native_add"},
    {"strip", "native, copying", strip_query, "strip", "native_strip_copy"},
    {"strip", "native, slicing", strip_query, "strip", "native_strip_slice"},
    {"mean, 1,000 groups", "native", mean_query, "mean", "native_mean"},
    {"fenced strip", "in-process, copy", strip_query, "fenced_strip", "strip", true},
    {"fenced urldecode", "in-process, copy", decode_query, "fenced_urldecode", "urldecode", true},
    {"fenced test_add", "in-process", add_query, "fenced_test_add", "test_add"},
    {"fenced mean", "in-process", mean_query, "fenced_mean", "mean"},
};

struct Timed {
  std::string answer;
  double milliseconds = 0;
};

Timed timed(duck::Engine& engine, const std::string& sql) {
  Timed result;
  result.milliseconds = milliseconds_of([&] { result.answer = run(engine, sql); });
  return result;
}

void compare(duck::Engine& engine, const Pair& pair, int rounds) {
  std::vector<double> ours;
  std::vector<double> theirs;
  std::vector<double> ratios;
  for (int round = -1; round < rounds; ++round) {
    const Timed plugin = timed(engine, fmt::format(fmt::runtime(pair.query), pair.function));
    if (pair.baseline_copies) run(engine, "SET udfkit.views=false");
    const Timed native = timed(engine, fmt::format(fmt::runtime(pair.query), pair.baseline));
    run(engine, "SET udfkit.views=true");
    if (plugin.answer != native.answer)
      throw loader::Error(fmt::format("{} gave {}, but {} gave {}", pair.function, plugin.answer,
                                      pair.baseline, native.answer));
    if (round < 0) continue;  // It warms the caches.
    ours.push_back(plugin.milliseconds);
    theirs.push_back(native.milliseconds);
    ratios.push_back(plugin.milliseconds / native.milliseconds);
  }
  const double ratio = median(ratios);
  fmt::print("{:<20} {:<16} {:>9.1f} {:>11.1f} {:>6.2f}x ({:.2f}-{:.2f})\n", pair.work,
             pair.baseline_name, median(ours), median(theirs), ratio, ratios.front(),
             ratios.back());
}

int run_all(int count, char** arguments) {
  std::int64_t rows = 20'000'000;
  int rounds = 9;
  int threads = 1;
  std::string only;
  CLI::App app("Times plugin functions beside native ones.");
  app.add_option("--rows", rows)->capture_default_str()->check(CLI::PositiveNumber);
  app.add_option("--rounds", rounds)->capture_default_str()->check(CLI::PositiveNumber);
  app.add_option("--threads", threads)->capture_default_str()->check(CLI::PositiveNumber);
  app.add_option("--only", only, "Run the work whose name starts with this");
  CLI11_PARSE(app, count, arguments);

  if (std::string_view("metastore").starts_with(only)) time_metastore(rounds);
  if (std::string_view("compile").starts_with(only)) time_compiling(rounds);
  if (std::string_view("fenced").starts_with(only)) time_small_calls(rounds);
  if (std::ranges::none_of(pairs, [&](const Pair& pair) { return pair.work.starts_with(only); }))
    return 0;

  const loader::Host host(host_options());
  duck::Engine engine(host);
  add_native_functions(engine);
  for (const auto& [name, class_name] : {std::pair{"strip", "Strip"},
                                         {"urldecode", "UrlDecode"},
                                         {"test_add", "AddTest"},
                                         {"mean", "Mean"}})
    run(engine,
        fmt::format("CREATE TEMPORARY FUNCTION fenced_{} AS '{}' FENCED", name, class_name));
  run(engine,
      fmt::format(
          R"(CREATE TABLE t AS SELECT (i * 7919 % 1000003)::int AS a, (i * 31 % 1000)::int AS b, (i % 9973)::double AS x,
      duckdb.repeat(' ', i % 4) || 'a line of text ' || (i * 7919 % 100000007) || duckdb.repeat(' ', i % 3) AS s,
      'q=%E4%B8%AD%E6%96%87%20text%2F' || (i * 7919 % 100003) AS u FROM range({}) r(i))",
          rows));
  run(engine, fmt::format("SET threads={}", threads));
  fmt::print("{} rows, {} thread(s), median of {} rounds\n", rows, threads, rounds);
  fmt::print("{:<20} {:<16} {:>9} {:>11} {:>7} (range)\n", "work", "beside", "plugin ms",
             "baseline ms", "ratio");
  for (const Pair& pair : pairs) {
    if (pair.work.starts_with(only)) compare(engine, pair, rounds);
  }
  return 0;
}

}  // namespace
}  // namespace udfkit::bench

int main(int count, char** arguments) try {
  return udfkit::bench::run_all(count, arguments);
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
