// Aggregates that keep values of any type, packed into bytes.
#include <unordered_set>
#include <utility>

#include "hive/declare.hpp"

namespace hive {
namespace {

// The commonest types need no packing.
template <class T>
struct CollectPlain {
  // In parts that never move: a growing vector would copy, and touch twice the memory.
  struct State {
    std::vector<T> last;
    std::vector<std::vector<T>> full;
  };

  static Type initialize(const Call&) { return Type::array(Type::of<T>()); }
  static bool accepts(const Call& call) {
    return call.size() == 1 && call.type(0).id() != udfkit::TypeId::Null && call.type(0).is<T>();
  }

  static void iterate(State& state, T value) {
    if (state.last.size() == state.last.capacity()) [[unlikely]]
      make_room(state);
    state.last.push_back(value);
  }

  [[gnu::noinline]] static void make_room(State& state) {
    constexpr std::size_t part_size = 256;
    if (state.last.size() < part_size) return;
    state.full.push_back(std::exchange(state.last, {}));
    state.last.reserve(part_size * std::min<std::size_t>(state.full.size(), 16));
  }

  static void merge(State& state, const State& other) {
    for (const auto& part : other.full) merge_partial(state, part);
    merge_partial(state, other.last);
  }

  static void merge_partial(State& state, const std::vector<T>& values) {
    if (state.last.size() + values.size() > state.last.capacity()) make_room(state);
    state.last.insert(state.last.end(), values.begin(), values.end());
  }

  static void terminate(ArrayWriter<T> out, const State& state) {
    for (const auto& part : state.full) std::ranges::copy(part, out.extend(part.size()).begin());
    std::ranges::copy(state.last, out.extend(state.last.size()).begin());
  }
  static void terminate_partial(ArrayWriter<T> out, const State& state) { terminate(out, state); }
};

struct CollectPacked {
  struct State {
    std::string packed;
  };

  static Type initialize(const Call& call) {
    return Type::array(convert_to_common_type(call, {0}));
  }
  static void iterate(State& state, Value value) { pack(state.packed, value); }
  static void merge(State& state, const State& other) { state.packed += other.packed; }
  static Binary terminate_partial(const State& state) { return {state.packed}; }
  static void merge_partial(State& state, Binary partial) { state.packed += partial.bytes; }
  static void terminate(ArrayWriter<Value> out, const State& state) {
    for (Text rest = state.packed; !rest.empty();) unpack(out.add(), rest);
  }
};

using CollectList = udfkit::Overloads<CollectPlain<int>, CollectPlain<std::int64_t>,
                                      CollectPlain<double>, CollectPacked>;

struct CollectSet {
  struct State {
    void add(const std::string& packed) {
      if (const auto [kept, is_new] = seen.insert(packed); is_new) in_order.emplace_back(*kept);
    }
    std::unordered_set<std::string> seen;
    std::vector<Text> in_order;
  };

  static Type initialize(const Call& call) { return CollectPacked::initialize(call); }

  void iterate(State& state, Value value) {
    scratch.clear();
    pack(scratch, value);
    state.add(scratch);
  }
  void merge(State& state, const State& other) {
    for (const Text packed : other.in_order) state.add(scratch = packed);
  }
  static void terminate_partial(ArrayWriter<Binary> out, const State& state) {
    for (const Text packed : state.in_order) out.push_back(Binary{packed});
  }
  void merge_partial(State& state, Array<Binary> partial) {
    for (const Binary packed : partial) state.add(scratch = packed.bytes);
  }
  static void terminate(ArrayWriter<Value> out, const State& state) {
    for (Text packed : state.in_order) unpack(out.add(), packed);
  }

  std::string scratch;
};

}  // namespace

HIVE_FUNCTION("collect_list", CollectList, "(x) - an array of the values that are not NULL", "(7)",
              "[7]", .any_order = true);
HIVE_FUNCTION("collect_set", CollectSet, "(x) - an array of the different values that are not NULL",
              "(7)", "[7]", .any_order = true);

}  // namespace hive
