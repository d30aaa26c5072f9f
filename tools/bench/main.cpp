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
};

const std::vector<Pair> pairs = {
    {"test_add", "native", "SELECT sum({}(a, b)) FROM t", "test_add", "native_add"},
    {"strip", "native, copying", "SELECT sum(strlen({}(s))) FROM t", "strip", "native_strip_copy"},
    {"strip", "native, slicing", "SELECT sum(strlen({}(s))) FROM t", "strip", "native_strip_slice"},
    {"mean, 1,000 groups", "native",
     "SELECT round(sum(m)) FROM (SELECT {}(x) AS m FROM t GROUP BY b)", "mean", "native_mean"},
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
    const Timed native = timed(engine, fmt::format(fmt::runtime(pair.query), pair.baseline));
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
  if (std::ranges::none_of(pairs, [&](const Pair& pair) { return pair.work.starts_with(only); }))
    return 0;

  const loader::Host host(
      {.home = UDFKIT_PLUGINS "/../bench-home", .auxpath = {UDFKIT_PLUGINS "/tutorial.so"}});
  duck::Engine engine(host);
  add_native_functions(engine);
  run(engine,
      fmt::format(
          R"(CREATE TABLE t AS SELECT (i * 7919 % 1000003)::int AS a, (i * 31 % 1000)::int AS b, (i % 9973)::double AS x,
      duckdb.repeat(' ', i % 4) || 'a line of text ' || (i * 7919 % 100000007) || duckdb.repeat(' ', i % 3) AS s FROM range({}) r(i))",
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
