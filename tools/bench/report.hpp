// Times work, prints each figure as it comes, and keeps them all for the JSON file.
#pragma once

#include <chrono>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace udfkit::bench {

template <class Work>
double milliseconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

// Sorts the values.
double median(std::vector<double>& values);
double geometric_mean(const std::vector<double>& values);

// CPU time is the steadier, but leaves out a worker's and the waits for a disk.
enum class Clock { Cpu, Wall };

struct Pairing {
  std::string work;
  std::string beside;
  double target = 0;  // The highest ratio that is aimed for, if one is.
  std::string variant = {};
  Clock clock = Clock::Cpu;
};

class Report {
 public:
  // Does the work, and returns its answer.
  using Side = std::function<std::string()>;

  bool wants(const std::string& work) const;
  // Whether it may want some of the work whose names start with this.
  bool wants_some(const std::string& start) const;

  // Runs the two in turn, and returns the ratio. It is an Error if their answers differ.
  double compare(const Pairing& pairing, const Side& ours, const Side& theirs);
  void add(const std::string& work, double value, const std::string& unit);

  // The sizes for the work that is timed on both a large and a small input. The small one is run
  // many times.
  std::int64_t large_rows() const { return std::max<std::int64_t>(rows / 20, small_rows + 1); }
  static constexpr std::int64_t small_rows = 10;
  static constexpr int small_runs = 100;

  std::int64_t rows = 20'000'000;
  int rounds = 9;
  bool has_variants = true;
  std::vector<std::string> only;
  nlohmann::ordered_json json = nlohmann::ordered_json::object();
};

void time_scaling(Report& report);
void time_loading(Report& report);
void time_metastore(Report& report);
void time_installing(Report& report);
void time_data_file(Report& report);
void time_compiling(Report& report);
void time_c_api(Report& report);
void time_shell(Report& report);
void time_files(Report& report);
void time_extension(Report& report);
void time_sqlite(Report& report);
void time_hive_functions(Report& report);
void time_queries(Report& report);

}  // namespace udfkit::bench
