// An aggregate function.
#include <udfkit/udfkit.hpp>

namespace tutorial {

struct Mean {
  struct State {
    double sum = 0;
    std::int64_t count = 0;
  };

  static void iterate(State& state, double value) { merge(state, {value, 1}); }

  static void merge(State& state, const State& other) {
    state.sum += other.sum;
    state.count += other.count;
  }

  static std::optional<double> terminate(const State& state) {
    if (state.count == 0) return std::nullopt;
    return state.sum / static_cast<double>(state.count);
  }
};

}  // namespace tutorial

UDFKIT_FUNCTION(tutorial::Mean, .name = "mean",
                .summary = "_FUNC_(x) - the average of the numbers that are not NULL",
                .examples = {{"_FUNC_(4)", "4.0"}});
