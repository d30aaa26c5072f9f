// Aggregates that keep values of any type, packed into bytes.
#include <unordered_set>
#include <utility>

#include "declare.hpp"

namespace hive {
namespace {

// A sequence in parts that never move: a growing one would copy, and touch twice the memory.
template <class Part>
class Parts {
 public:
  // The part to append about `count` elements to.
  Part& with_room(std::size_t count) {
    if (last_.size() + count > last_.capacity() && last_.size() >= least_size) [[unlikely]]
      start_part();
    return last_;
  }

  void append(const auto& elements) {
    Part& part = with_room(elements.size());
    part.insert(part.end(), elements.begin(), elements.end());
  }

  void for_each(auto visit) const {
    for (const Part& part : full_) visit(part);
    visit(last_);
  }

 private:
  static constexpr std::size_t least_size = 1024 / sizeof(typename Part::value_type);

  [[gnu::noinline]] void start_part() {
    full_.push_back(std::exchange(last_, {}));
    last_.reserve(least_size * std::min<std::size_t>(full_.size() + 1, 16));
  }

  Part last_;
  std::vector<Part> full_;
};

// The commonest types need no packing.
template <class T>
struct CollectPlain {
  using State = Parts<std::vector<T>>;

  static Type initialize(const Call&) { return Type::array(Type::of<T>()); }
  static bool accepts(const Call& call) {
    return call.size() == 1 && call.type(0).id() != udfkit::TypeId::Null && call.type(0).is<T>();
  }
  static void iterate(State& state, T value) { state.with_room(1).push_back(value); }
  static void merge(State& state, const State& other) {
    other.for_each([&](const auto& part) { state.append(part); });
  }
  static void terminate_partial(ArrayWriter<T> out, const State& state) { terminate(out, state); }
  static void merge_partial(State& state, const std::vector<T>& values) { state.append(values); }
  static void terminate(ArrayWriter<T> out, const State& state) {
    state.for_each(
        [&](const auto& part) { std::ranges::copy(part, out.extend(part.size()).begin()); });
  }
};

struct CollectPacked {
  using State = Parts<std::string>;

  static Type initialize(const Call& call) {
    return Type::array(convert_to_common_type(call, {0}));
  }
  static void iterate(State& state, const Value& value) {
    constexpr std::size_t usual_size = 128;
    pack(state.with_room(usual_size), value);
  }
  static void merge(State& state, const State& other) {
    other.for_each([&](Text part) { state.append(part); });
  }
  static void terminate_partial(ArrayWriter<Binary> out, const State& state) {
    state.for_each([&](Text part) { out.push_back(Binary{part}); });
  }
  static void merge_partial(State& state, Array<Binary> parts) {
    for (const Binary part : parts) state.append(part.bytes);
  }
  static void terminate(ArrayWriter<Value> out, const State& state) {
    state.for_each([&](Text rest) {
      while (!rest.empty()) unpack(out.add(), rest);
    });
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
