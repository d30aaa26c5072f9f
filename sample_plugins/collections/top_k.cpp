// An aggregate whose state keeps values of any type. Its partial and its size are automatic.
#include <algorithm>
#include <set>
#include <udfkit/udfkit.hpp>

namespace collections {

template <udfkit::Comparable T>
struct TopK {
  using State = std::multiset<udfkit::Owned<T>>;

  void initialize(const udfkit::Call& call) {
    if (call.constant<int>(1) < 1) throw udfkit::ArgumentError(1, "must be at least 1");
    limit = static_cast<std::size_t>(call.constant<int>(1));
  }

  void iterate(State& largest, T value, udfkit::Constant<int>) const { add(largest, value); }

  void merge(State& largest, const State& other) const {
    for (const auto& value : other) add(largest, value);
  }

  static void terminate(udfkit::ArrayWriter<T> out, const State& largest) {
    for (auto value = largest.rbegin(); value != largest.rend(); ++value) out.push_back(*value);
  }

  void add(State& largest, T value) const {
    if (largest.size() == limit) {
      if (!(*largest.begin() < value)) return;
      largest.erase(largest.begin());
    }
    largest.emplace(value);
  }

  std::size_t limit = 0;
};

}  // namespace collections

UDFKIT_FUNCTION(collections::TopK, .name = "top_k",
                .summary = "_FUNC_(x, k) - an array of the k largest values, the largest first",
                .examples = {{"_FUNC_('a', 2)", R"(["a"])"}});
