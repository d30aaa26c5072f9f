// Averages and spreads. They follow Hive's formulas, so that the last digits agree.
#include <udfkit/extras/numbers.hpp>
#include "number_text.hpp"

namespace hive {
namespace {

struct AverageOfDoubles {
  struct State {
    double sum = 0;
    std::int64_t count = 0;
  };

  static void initialize(const Call& call) { call.convert<double>(0); }
  static void iterate(State& state, double x) { merge(state, {x, 1}); }
  static void merge(State& state, const State& other) {
    state = {state.sum + other.sum, state.count + other.count};
  }
  static std::optional<double> terminate(const State& state) {
    return state.count == 0 ? std::nullopt
                            : std::optional(state.sum / static_cast<double>(state.count));
  }
};

struct AverageOfDecimals {
  struct State {
    extras::WideSum sum;
    std::int64_t count = 0;
  };

  Type initialize(const Call& call) {
    const int added = std::min(4, 38 - call.type(0).precision());
    factor = power_of_ten(added);
    return Type::decimal(call.type(0).precision() + added, call.type(0).scale() + added);
  }

  static void iterate(State& state, Int128 x) { merge(state, {{x}, 1}); }

  static void merge(State& state, const State& other) {
    state.sum += other.sum;
    state.count += other.count;
  }

  std::optional<Int128> terminate(const State& state) const {
    if (state.count == 0) return std::nullopt;
    const Int128 fraction = state.sum % state.count * factor * 10 / state.count;
    return state.sum / state.count * factor + drop_digits(fraction, 1, Rounding::HalfUp);
  }

  Int128 factor = 1;
};

template <bool IsOfSample, bool TakesRoot>
struct Spread {
  struct State {
    double count = 0;
    double sum = 0;
    double squares = 0;  // Of the distances from the mean.
  };

  static void iterate(State& state, double x) {
    state.sum += x;
    const double distance = ++state.count * x - state.sum;
    if (state.count > 1) state.squares += distance * distance / (state.count * (state.count - 1));
  }

  static void merge(State& state, const State& other) {
    if (state.count > 0 && other.count > 0) {
      const double distance = other.count / state.count * state.sum - other.sum;
      state.squares +=
          state.count / other.count / (state.count + other.count) * distance * distance;
    }
    state = {state.count + other.count, state.sum + other.sum, state.squares + other.squares};
  }

  static std::optional<double> terminate(const State& state) {
    if (state.count == 0) return std::nullopt;
    const double variance = state.squares / std::max(state.count - (IsOfSample ? 1 : 0), 1.0);
    return TakesRoot ? std::sqrt(variance) : variance;
  }
};

// Each of xx, xy and yy sums the products of distances from the means.
struct Moments {
  double count = 0;
  double mean_x = 0;
  double mean_y = 0;
  double xx = 0;
  double xy = 0;
  double yy = 0;
};

using Answer = std::optional<double>;

template <Answer (*Compute)(const Moments&)>
struct OfPairs {
  using State = Moments;

  static void iterate(State& state, double y, double x) {
    const double from_x = x - state.mean_x;
    const double from_y = y - state.mean_y;
    state.mean_x += from_x / ++state.count;
    state.mean_y += from_y / state.count;
    state.xx += from_x * (x - state.mean_x);
    state.xy += from_x * (y - state.mean_y);
    state.yy += from_y * (y - state.mean_y);
  }

  static void merge(State& state, const State& other) {
    if (other.count == 0) return;
    const double share = other.count / (state.count + other.count);
    const double from_x = other.mean_x - state.mean_x;
    const double from_y = other.mean_y - state.mean_y;
    const double weight = state.count * share;
    state = {state.count + other.count,
             state.mean_x + from_x * share,
             state.mean_y + from_y * share,
             state.xx + other.xx + from_x * from_x * weight,
             state.xy + other.xy + from_x * from_y * weight,
             state.yy + other.yy + from_y * from_y * weight};
  }

  static Answer terminate(const State& state) {
    return state.count == 0 ? std::nullopt : Compute(state);
  }
};

Answer correlation(const Moments& m) {
  return m.xx == 0 || m.yy == 0 ? Answer() : m.xy / std::sqrt(m.yy) / std::sqrt(m.xx);
}
Answer slope(const Moments& m) { return m.xx == 0 ? Answer() : m.xy / m.xx; }
Answer intercept(const Moments& m) {
  return m.xx == 0 ? Answer() : m.mean_y - m.xy / m.xx * m.mean_x;
}
Answer determination(const Moments& m) {
  return m.xx == 0 ? Answer() : m.yy == 0 ? 1 : m.xy * m.xy / m.yy / m.xx;
}

using Average = Overloads<AverageOfDecimals, AverageOfDoubles>;
using Variance = Spread<false, false>;
using SampleVariance = Spread<true, false>;
using Deviation = Spread<false, true>;
using SampleDeviation = Spread<true, true>;

}  // namespace

HIVE_FUNCTION("avg", Average, "(x) - the mean; of decimals, a decimal with four more digits", "(2)",
              "2.0");
HIVE_FUNCTION("variance", Variance, "(x) - the variance of the population", "(2)", "0.0");
HIVE_FUNCTION("var_pop", Variance, "(x) - the same as variance", "(2)", "0.0");
HIVE_FUNCTION("var_samp", SampleVariance, "(x) - the variance of a sample", "(2)", "0.0");
HIVE_FUNCTION("stddev", Deviation, "(x) - the standard deviation of the population", "(2)", "0.0");
HIVE_FUNCTION("std", Deviation, "(x) - the same as stddev", "(2)", "0.0");
HIVE_FUNCTION("stddev_pop", Deviation, "(x) - the same as stddev", "(2)", "0.0");
HIVE_FUNCTION("stddev_samp", SampleDeviation, "(x) - the standard deviation of a sample", "(2)",
              "0.0");
HIVE_FUNCTION("corr", OfPairs<correlation>,
              "(y, x) - Pearson's correlation; NULL if either does not vary", "(1, 2)", "NULL");
HIVE_FUNCTION("regr_slope", OfPairs<slope>, "(y, x) - the slope of the least-squares line",
              "(1, 2)", "NULL");
HIVE_FUNCTION("regr_intercept", OfPairs<intercept>,
              "(y, x) - the y of the least-squares line at x = 0", "(1, 2)", "NULL");
HIVE_FUNCTION("regr_r2", OfPairs<determination>, "(y, x) - the coefficient of determination",
              "(1, 2)", "NULL");

}  // namespace hive
