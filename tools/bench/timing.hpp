#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "udfkit/duckdb/engine.hpp"
#include "udfkit/loader/format.hpp"

namespace udfkit::bench {

inline loader::HostOptions host_options(const std::filesystem::path& home = UDFKIT_PLUGINS
                                        "/../bench-home") {
  return {.home = home,
          .auxpath = {UDFKIT_PLUGINS "/tutorial.so", UDFKIT_PLUGINS "/conditional.so"},
          .built_ins = {UDFKIT_PLUGINS "/hive.so"},
          .worker = UDFKIT_PLUGINS "/../bin/udfkit-worker"};
}

template <class Work>
double milliseconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

// Sorts the values.
inline double median(std::vector<double>& values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// The first cell of a statement's result.
inline std::string run(duck::Engine& engine, const std::string& sql) {
  struct Answer final : duck::ResultSink {
    void begin(std::span<const std::string>, std::span<const loader::Type>) override {}
    void rows(std::span<const loader::ColumnView> columns) override {
      loader::append_value(text, columns[0], 0);
    }
    void end() override {}
    void lines(std::span<const std::string>) override {}

    std::string text;
  } answer;
  engine.run(sql, answer);
  return answer.text;
}

// What 10,000 permanent functions add to start-up, to a CREATE and to a statement.
void time_metastore(int rounds);

void time_compiling(int rounds);

// The start of a worker, and a call on one row, fenced and not.
void time_small_calls(int rounds);

}  // namespace udfkit::bench
