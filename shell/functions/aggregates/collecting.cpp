// Aggregates that keep values of any type.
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

  // The last of the full parts is the largest, and most are like it.
  std::size_t memory_size() const {
    const std::size_t room =
        last_.capacity() + (full_.empty() ? 0 : full_.size() * full_.back().capacity());
    return room * sizeof(typename Part::value_type);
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

template <class T>
struct CollectDifferent {
  using State = HashSet<Owned<T>>;

  static void iterate(State& state, T value) { state.insert(value); }
  static void merge(State& state, const State& other) {
    for (const auto& value : other) state.insert(value);
  }
  static void terminate(ArrayWriter<T> out, const State& state) { out.append(state); }
};

// In 64 bits these take a third of the memory, and the time goes to waiting for memory.
struct CollectDifferentShortDecimals : CollectDifferent<std::int64_t> {
  static bool accepts(const Call& call) {
    return call.size() == 1 && call.type(0).id() == TypeId::Decimal &&
           call.type(0).precision() <= 18;
  }
  static Type initialize(const Call& call) { return Type::array(call.type(0)); }
  static void iterate(State& state, Int128 value) {
    state.insert(static_cast<std::int64_t>(value));
  }
  static void terminate(ArrayWriter<Int128> out, const State& state) { out.append(state); }
};

using CollectSet = Overloads<CollectDifferentShortDecimals, Template<CollectDifferent>>;

}  // namespace

HIVE_FUNCTION("collect_list", CollectList, "(x) - an array of the values that are not NULL", "(7)",
              "[7]", .any_order = true);
HIVE_FUNCTION("collect_set", CollectSet, "(x) - an array of the different values that are not NULL",
              "(7)", "[7]", .any_order = true);

}  // namespace hive
