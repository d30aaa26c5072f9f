#include <algorithm>
#include <bit>
#include <cmath>

#include <udfkit/extras/time_text.hpp>
#include "declare.hpp"
#include "histogram.hpp"

namespace hive {
namespace {

// The second argument: one fraction or an array of them. The result has the same shape.
class Fractions {
 public:
  Type read(const Call& call) {
    is_array_ = call.type(1).id() == TypeId::Array;
    Type type = is_array_ ? Type::of<Array<double>>() : Type::of<double>();
    call.convert({1}, type);
    if (!is_array_) {
      values_.push_back(call.constant<double>(1));
      return type;
    }
    for (const auto value : call.constant<Array<std::optional<double>>>(1)) {
      if (!value) throw ArgumentError(1, "must not hold NULL");
      values_.push_back(*value);
    }
    return type;
  }

  const std::vector<double>& values() const { return values_; }

  void write(Writer out, auto answer_for) const {
    if (!is_array_) return out.set(answer_for(values_.front()));
    auto answers = out.as<ArrayWriter<double>>();
    for (const double fraction : values_) answers.push_back(answer_for(fraction));
  }

 private:
  std::vector<double> values_;
  bool is_array_ = false;
};

// Finds the values that would stand at some places if all were sorted.
template <class Integer>
class RankFinder {
 public:
  // The ranks are in order, and differ.
  const std::vector<Integer>& find(const std::vector<Integer>& values,
                                   const std::vector<std::size_t>& ranks) {
    constexpr std::size_t least_worth_counting = 256;
    ranks_ = ranks;
    if (values.size() < least_worth_counting) {
      candidates_ = values;
    } else {
      keep_buckets_with_ranks(values);
    }
    found_.resize(ranks_.size());
    select(candidates_.begin(), candidates_.end(), 0, ranks_.size());
    return found_;
  }

 private:
  using Iterator = typename std::vector<Integer>::iterator;

  // Counting the values in buckets of equal width rules out most of them, with no comparison.
  void keep_buckets_with_ranks(const std::vector<Integer>& values) {
    Integer least = values.front();
    Integer most = least;
    for (const Integer value : values) {
      least = std::min(least, value);
      most = std::max(most, value);
    }
    const auto offset = [least](Integer value) {
      return static_cast<std::uint64_t>(value) - static_cast<std::uint64_t>(least);
    };
    const int bits = std::min(static_cast<int>(std::bit_width(values.size())) - 2, 14);
    const int shift = std::max(static_cast<int>(std::bit_width(offset(most))) - bits, 0);
    counts_.assign((offset(most) >> shift) + 1, 0);
    for (const Integer value : values) ++counts_[offset(value) >> shift];
    drop_buckets_without_ranks();
    candidates_.clear();
    for (const Integer value : values) {
      if (counts_[offset(value) >> shift] != 0) candidates_.push_back(value);
    }
  }

  // The ranks then count only the values that are left.
  void drop_buckets_without_ranks() {
    std::size_t seen = 0;
    std::size_t dropped = 0;
    auto rank = ranks_.begin();
    for (std::size_t& count : counts_) {
      seen += count;
      if (rank == ranks_.end() || *rank >= seen) dropped += std::exchange(count, 0);
      while (rank != ranks_.end() && *rank < seen) *rank++ -= dropped;
    }
  }

  // The ranks from `first` up to `last` lie between `begin` and `end`.
  void select(Iterator begin, Iterator end, std::size_t first, std::size_t last) {
    if (first == last) return;
    const std::size_t middle = first + (last - first - 1) / 2;
    const auto place = candidates_.begin() + static_cast<std::ptrdiff_t>(ranks_[middle]);
    if (place == begin) {
      std::iter_swap(place, std::min_element(begin, end));
    } else {
      std::nth_element(begin, place, end);
    }
    found_[middle] = *place;
    select(begin, place, first, middle);
    select(place + 1, end, middle + 1, last);
  }

  std::vector<std::size_t> ranks_;
  std::vector<std::size_t> counts_;
  std::vector<Integer> candidates_;
  std::vector<Integer> found_;
};

template <class Integer>
class ExactPercentileOf {
 public:
  using State = std::vector<Integer>;

  static bool accepts(const Call& call) {
    return call.type(0).is_integer() && call.type(0).id() != TypeId::Bigint;
  }

  Type initialize(const Call& call) {
    call.require_count(2);
    if (!call.type(0).is_integer() && call.type(0).id() != TypeId::Null)
      call.refuse_type(0, "a whole number (percentile_approx takes any)");
    call.convert<Integer>(0);
    Type type = fractions_.read(call);
    if (!std::ranges::all_of(fractions_.values(), [](double p) { return 0 <= p && p <= 1; }))
      throw ArgumentError(1, "must be from 0 to 1");
    return type;
  }

  static void iterate(State& values, Integer value, const Value&) {
    // Growing from one element costs a small group more than all else.
    constexpr std::size_t first_bytes = 128;
    if (values.empty()) values.reserve(first_bytes / sizeof value);
    values.push_back(value);
  }
  static void merge(State& values, const State& other) {
    values.insert(values.end(), other.begin(), other.end());
  }

  void terminate(Writer out, const State& values) {
    if (values.empty()) return;
    const auto last = static_cast<double>(values.size() - 1);
    choose_ranks(last);
    const std::vector<Integer>& found = finder_.find(values, ranks_);
    const auto value_at = [&](double rank) {
      const auto place = std::ranges::lower_bound(ranks_, static_cast<std::size_t>(rank));
      return found[static_cast<std::size_t>(place - ranks_.begin())];
    };
    fractions_.write(out, [&](double fraction) {
      const double rank = last * fraction;
      const Integer low = value_at(std::floor(rank));
      const Integer high = value_at(std::ceil(rank));
      if (low == high) return static_cast<double>(low);
      return (std::ceil(rank) - rank) * static_cast<double>(low) +
             (rank - std::floor(rank)) * static_cast<double>(high);
    });
  }

 private:
  void choose_ranks(double last) {
    ranks_.clear();
    for (const double fraction : fractions_.values()) {
      ranks_.push_back(static_cast<std::size_t>(last * fraction));
      ranks_.push_back(static_cast<std::size_t>(std::ceil(last * fraction)));
    }
    std::ranges::sort(ranks_);
    ranks_.erase(std::unique(ranks_.begin(), ranks_.end()), ranks_.end());
  }

  Fractions fractions_;
  std::vector<std::size_t> ranks_;
  RankFinder<Integer> finder_;
};

// Of doubles, or of timestamps as seconds.
template <class T>
class ApproximatePercentileOf {
 public:
  using State = Histogram;

  static bool accepts(const Call& call) { return call.type(0).id() == TypeId::Timestamp; }

  Type initialize(const Call& call) {
    call.require_count(2, 3);
    if (!call.type(0).is_number() && !call.type(0).is<Timestamp>()) call.refuse_type(0, "a number");
    call.convert<T>(0);
    Type type = fractions_.read(call);
    if (!std::ranges::all_of(fractions_.values(), [](double p) { return 0 < p && p < 1; }))
      throw ArgumentError(1, "must be above 0 and below 1");
    if (call.size() == 3) {
      call.convert<int>(2);
      if (call.constant<int>(2) < 1) throw ArgumentError(2, "must be positive");
      most_bins_ = static_cast<std::size_t>(call.constant<int>(2));
    }
    return type;
  }

  void iterate(State& histogram, T value, Variadic<Value>) const {
    histogram.add(number_of(value), most_bins_);
  }
  void merge(State& histogram, const State& other) const { histogram.merge(other, most_bins_); }

  void terminate(Writer out, const State& histogram) const {
    const std::vector<Bin> bins = histogram.all_bins(most_bins_);
    if (bins.empty()) return;
    fractions_.write(out, [&](double fraction) { return quantile_of(bins, fraction); });
  }

 private:
  // Hive puts NaN into whichever bin its search meets first.
  static double number_of(double value) {
    if (std::isnan(value)) throw ArgumentError(0, "must not be NaN");
    return value;
  }
  static double number_of(Timestamp time) {
    return static_cast<double>(time.microseconds) / extras::microseconds_per_second;
  }

  Fractions fractions_;
  std::size_t most_bins_ = 10'000;
};

// The last of each takes all that the first does not accept.
using ExactPercentile = Overloads<ExactPercentileOf<int>, ExactPercentileOf<std::int64_t>>;
using ApproximatePercentile =
    Overloads<ApproximatePercentileOf<Timestamp>, ApproximatePercentileOf<double>>;

}  // namespace

HIVE_FUNCTION("percentile", ExactPercentile,
              "(n, p) - the exact percentile of whole numbers, for a p from 0 to 1 or an array of "
              "them",
              "(7, 0.5)", "7.0");
HIVE_FUNCTION("percentile_approx", ApproximatePercentile,
              "(x, p[, bins]) - a percentile, or an array of them, from a histogram of up to "
              "10,000 bins or as many as given",
              "(7, 0.5)", "7.0", .any_order = true);

}  // namespace hive
