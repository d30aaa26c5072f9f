#include "histogram.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <cstdint>

#include "java_random.hpp"

namespace hive {
namespace {

// In the order of Hive's arithmetic, so that the last digits agree.
void join_bins(Bin& left, const Bin& right) {
  const double count = left.count + right.count;
  left = {left.centre * (left.count / count) + right.centre / count * right.count, count};
}

// Hive draws among equal gaps with a java.util.Random of a fixed seed.
class TieBreaker {
 public:
  bool picks_last_of(int count) { return random_.next_double() <= 1.0 / count; }

 private:
  JavaRandom random_{31183};
};

void join_nearest_pair(std::vector<Bin>& bins, TieBreaker& tie_breaker) {
  auto nearest = bins.begin();
  double least_gap = bins[1].centre - bins[0].centre;
  int ties = 1;
  for (auto left = nearest + 1; left + 1 != bins.end(); ++left) {
    const double gap = left[1].centre - left->centre;
    if (gap < least_gap) {
      nearest = left;
      least_gap = gap;
      ties = 1;
    } else if (gap == least_gap && tie_breaker.picks_last_of(++ties)) {
      nearest = left;
    }
  }
  join_bins(*nearest, nearest[1]);
  bins.erase(nearest + 1);
}

std::vector<Bin> bins_added_singly(const std::vector<double>& values, std::size_t most_bins) {
  std::vector<Bin> bins;
  TieBreaker tie_breaker;
  for (const double value : values) {
    const auto place = std::ranges::lower_bound(bins, value, {}, &Bin::centre);
    if (place != bins.end() && place->centre == value) {
      ++place->count;
    } else {
      bins.insert(place, {value, 1});
      if (bins.size() > most_bins) join_nearest_pair(bins, tie_breaker);
    }
  }
  return bins;
}

// Joins up to `most_joins` bins to their left neighbours, where the gap is no wider than this.
void join_within(std::vector<Bin>& bins, double gap, std::size_t most_joins) {
  if (bins.empty()) return;
  auto last = bins.begin();
  for (auto next = last + 1; next != bins.end(); ++next) {
    if (most_joins == 0 || next->centre - last->centre > gap) {
      *++last = *next;
    } else {
      join_bins(*last, *next);
      --most_joins;
    }
  }
  bins.erase(last + 1, bins.end());
}

// Each round joins at least half of the bins that are too many.
void shrink_histogram(Histogram& histogram, std::size_t most_bins) {
  std::vector<Bin>& bins = histogram.bins;
  std::vector<double> gaps;
  while (bins.size() > most_bins) {
    const std::size_t excess = bins.size() - most_bins;
    gaps.resize(bins.size() - 1);
    for (std::size_t index = 0; index < gaps.size(); ++index)
      gaps[index] = bins[index + 1].centre - bins[index].centre;
    const auto widest = gaps.begin() + static_cast<std::ptrdiff_t>(excess - 1);
    std::ranges::nth_element(gaps, widest);
    join_within(bins, *widest, excess);
    histogram.joined_gap = std::max(histogram.joined_gap, *widest);
  }
}

Bin bin_of(double value) { return {value, 1}; }
Bin bin_of(const Bin& bin) { return bin; }

// What lies nearer to a bin than any two bins do would be joined to it first, so it is at once.
void add_sorted(Histogram& histogram, const auto& added, std::size_t most_bins) {
  std::vector<Bin> merged;
  const auto append = [&](const Bin& bin) {
    if (!merged.empty() && bin.centre == merged.back().centre) {
      merged.back().count += bin.count;
    } else if (!merged.empty() && bin.centre - merged.back().centre < histogram.joined_gap) {
      join_bins(merged.back(), bin);
    } else {
      merged.push_back(bin);
    }
  };
  merged.reserve(std::min(histogram.bins.size() + added.size(), 2 * most_bins));
  auto next = added.begin();
  for (const Bin& bin : histogram.bins) {
    while (next != added.end() && bin_of(*next).centre < bin.centre) append(bin_of(*next++));
    append(bin);
  }
  while (next != added.end()) append(bin_of(*next++));
  histogram.bins = std::move(merged);
  shrink_histogram(histogram, most_bins);
  histogram.bins.shrink_to_fit();
}

}  // namespace

void Histogram::add_waiting(std::size_t most_bins) {
  boost::sort::pdqsort_branchless(waiting.begin(), waiting.end());
  add_sorted(*this, waiting, most_bins);
  waiting.clear();
}

void Histogram::merge(const Histogram& other, std::size_t most_bins) {
  joined_gap = std::max(joined_gap, other.joined_gap);
  if (!other.bins.empty()) add_sorted(*this, other.bins, most_bins);
  for (const double value : other.waiting) add(value, most_bins);
}

std::vector<Bin> Histogram::all_bins(std::size_t most_bins) const {
  if (bins.empty() && most_bins < waiting.size() && waiting.size() <= most_added_singly)
    return bins_added_singly(waiting, most_bins);
  Histogram whole = *this;
  whole.add_waiting(most_bins);
  return std::move(whole.bins);
}

double quantile_of(const std::vector<Bin>& bins, double fraction) {
  double total = 0;
  for (const Bin& bin : bins) total += bin.count;
  double below = 0;
  auto bin = bins.begin();
  for (; bin + 1 != bins.end() && (below + bin->count) / total < fraction; ++bin)
    below += bin->count;
  if (bin == bins.begin()) return bin->centre;
  return bin[-1].centre + (fraction * total - below) * (bin->centre - bin[-1].centre) / bin->count;
}

}  // namespace hive
