// Aggregates that keep values of any type, packed into bytes.
#include <unordered_set>

#include "hive/declare.hpp"

namespace hive {
namespace {

// The commonest types need no packing.
template <class T>
struct CollectPlain {
  using State = std::vector<T>;

  static Type initialize(const Call&) { return Type::array(Type::of<T>()); }
  static bool accepts(const Call& call) {
    return call.size() == 1 && call.type(0).id() != udfkit::TypeId::Null && call.type(0).is<T>();
  }
  static void iterate(State& state, T value) { state.push_back(value); }
  static void merge(State& state, const State& other) {
    state.insert(state.end(), other.begin(), other.end());
  }
  static const State& terminate(const State& state) { return state; }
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
