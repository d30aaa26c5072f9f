// The streaming histogram of Ben-Haim and Tom-Tov, which Hive has: when there are too many bins,
// the nearest two become one.
//
// Hive does that after each value, which costs a pass over all bins. So does this for a few
// thousand values, and has the same bins. More values are sorted and joined in batches, which gives
// the same bins only while none need to be joined.
#pragma once

#include <cstddef>
#include <vector>

namespace hive {

struct Bin {
  double centre;
  double count;
};

// Its members are public so that the SDK can send and measure it.
struct Histogram {
  void add(double value, std::size_t most_bins) {
    waiting.push_back(value);
    if (waiting.size() > most_added_singly && waiting.size() >= 4 * most_bins)
      add_waiting(most_bins);
  }

  void merge(const Histogram& other, std::size_t most_bins);

  // In order, with the waiting values among them.
  std::vector<Bin> all_bins(std::size_t most_bins) const;

  void add_waiting(std::size_t most_bins);

  static constexpr std::size_t most_added_singly = 4096;

  std::vector<Bin> bins;
  std::vector<double> waiting;
  double joined_gap = 0;  // The widest gap so far between two bins that became one.
};

// There must be a bin.
double quantile_of(const std::vector<Bin>& bins, double fraction);

}  // namespace hive
