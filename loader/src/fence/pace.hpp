#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace udfkit::loader {

// How many rows one request may have, so that a healthy function ends it well within the time
// limit. It starts with one row, and follows what the requests take. Safe on any thread.
class Pace {
 public:
  // Beyond this, larger requests are no faster.
  static constexpr std::int64_t most_rows = 8192;

  using Seconds = std::chrono::duration<double>;

  std::int64_t rows() const { return rows_.load(std::memory_order_relaxed); }

  void note(std::int64_t row_count, Seconds taken, Seconds time_limit) {
    // The margin is for rows that cost more than the ones before them.
    constexpr double margin = 16;
    constexpr std::int64_t growth = 8;
    const double affordable = static_cast<double>(row_count) * (time_limit / margin / taken);
    const bool was_slow = taken > time_limit / margin;
    const auto proven = static_cast<double>(std::min(row_count * growth, most_rows));
    const auto next = static_cast<std::int64_t>(std::max(1.0, std::min(affordable, proven)));
    if (was_slow || next > rows()) rows_.store(next, std::memory_order_relaxed);
  }

 private:
  std::atomic<std::int64_t> rows_ = 1;
};

}  // namespace udfkit::loader
