// Making arrays, maps and structs, taking them apart, and choosing among values.
#include "characters.hpp"

namespace hive {
namespace {

void require_pairs(const Call& call) {
  if (call.size() % 2 != 0) throw Error("takes its arguments in pairs", UDFKIT_BAD_ARGUMENT);
}

struct MakeArray {
  template <class T>
  static void evaluate(ArrayWriter<T> out, Variadic<std::optional<T>> elements) {
    out.append(elements);
  }
};

struct MakeMap {
  Type initialize(const Call& call) {
    require_pairs(call);
    has_constant_keys = std::ranges::all_of(call.arguments_from(0, 2), [&](std::size_t argument) {
      return call.is_constant(argument);
    });
    if (call.size() > 0 && call.type(0).is_nested()) call.refuse_type(0, "a plain value");
    const Type key = convert_to_common_type(call, call.arguments_from(0, 2));
    return Type::map(key, convert_to_common_type(call, call.arguments_from(1, 2)));
  }

  void evaluate(MapWriter<Value, Value> out, Variadic<Value> parts) {
    if (!has_constant_keys || entries.empty()) choose_entries(parts);
    for (const Entry entry : entries) out.insert(parts[entry.key], parts[entry.value]);
  }

  // A repeated key keeps its first place and its last value.
  void choose_entries(Variadic<Value> parts) {
    keys.clear();
    entries.clear();
    for (std::size_t place = 0; place < parts.size(); place += 2) {
      if (parts[place].is_null()) throw ArgumentError(place, "is NULL, which a key cannot be");
      const auto [position, is_new] = keys.insert(parts[place]);
      if (is_new) entries.push_back({place, 0});
      entries[position].value = place + 1;
    }
  }

  // The places of two arguments.
  struct Entry {
    std::size_t key;
    std::size_t value;
  };

  bool has_constant_keys = false;
  HashSet<Value> keys;
  std::vector<Entry> entries;
};

struct MakeStruct {
  static Type initialize(const Call& call) {
    require_pairs(call);
    call.require_count(2, Call::any_number());
    std::vector<std::pair<std::string, Type>> fields;
    for (const std::size_t index : call.arguments_from(0, 2))
      fields.emplace_back(ascii_lower(call.constant<Text>(index)), call.type(index + 1));
    return Type::structure(fields);
  }
  static void evaluate(Writer out, Variadic<Value> parts) {
    for (std::size_t index = 0; index < parts.size() / 2; ++index)
      out.field(index).set(parts[2 * index + 1]);
  }
};

struct Size {
  static Type initialize(const Call& call) {
    const TypeId id = call.type(0).id();
    if (id != TypeId::Array && id != TypeId::Map && id != TypeId::Null)
      call.refuse_type(0, "an array or a map");
    return Type::of<int>();
  }
  static int evaluate(Value value) {
    if (value.is_null()) return -1;
    return static_cast<int>(value.type().id() == TypeId::Map ? value.as<Map<Value, Value>>().size()
                                                             : value.as<Array<Value>>().size());
  }
};

struct ExplodeArray {
  static void convert(const Call& call) {
    if (call.type(0).id() != TypeId::Array) call.refuse_type(0, "an array or a map");
  }
  template <class T>
  static void process(Rows<Field<"col", std::optional<T>>>& rows,
                      Array<std::optional<T>> elements) {
    rows.forward_each(elements);
  }
};

struct ExplodeWithPosition {
  static Type initialize(const Call& call) {
    if (call.type(0).id() != TypeId::Array) call.refuse_type(0, "an array");
    return Type::structure({{"pos", Type::of<int>()}, {"val", call.type(0).child(0)}});
  }
  static void process(AnyRows& rows, Array<Value> elements) {
    int position = 0;
    for (const Value element : elements) rows.forward(position++, element);
  }
};

struct ExplodeMap {
  static Type initialize(const Call& call) {
    return Type::structure({{"key", call.type(0).child(0)}, {"value", call.type(0).child(1)}});
  }
  static void process(AnyRows& rows, Map<Value, Value> entries) {
    for (const auto& [key, value] : entries) rows.forward(key, value);
  }
};

struct FirstPresent {
  template <class T>
  static std::optional<T> evaluate(std::optional<T> value, std::optional<T> fallback) {
    if (value) return *value;
    if (fallback) return *fallback;
    return std::nullopt;
  }
};

template <bool IsGreatest>
struct Extreme {
  static void convert(const Call& call) {
    for (const std::size_t argument : call.arguments_from(0)) {
      if (call.type(argument).is_nested()) call.refuse_type(argument, "a plain value");
    }
  }
  template <Comparable T>
  static T evaluate(T first, T second, Variadic<T> rest) {
    const auto better = [](T one, T other) {
      return (IsGreatest ? one < other : other < one) ? other : one;
    };
    T best = better(first, second);
    for (const T value : rest) best = better(best, value);
    return best;
  }
};

using Explode = Overloads<ExplodeMap, ExplodeArray>;

}  // namespace

HIVE_FUNCTION("array", MakeArray, "(a, b, ...) - an array of these, in their common type", "(1, 2)",
              "[1,2]");
HIVE_FUNCTION("map", MakeMap, "(key, value, ...) - a map of these", "('a', 1)", R"({"a":1})",
              .handles_null = true);
HIVE_FUNCTION("named_struct", MakeStruct, "(name, value, ...) - a struct of these", "('a', 1)",
              R"({"a":1})", .handles_null = true);
HIVE_FUNCTION("size", Size, "(x) - the number of elements of an array or a map; -1 for NULL",
              "(array(7, 8))", "2", .handles_null = true);
HIVE_FUNCTION("explode", Explode,
              "(x) - a row for each element of an array, or each entry of a map", "(array(7, 8))",
              "7\n8");
HIVE_FUNCTION("posexplode", ExplodeWithPosition,
              "(array) - a row for each element, with its position from 0", "(array(7, 8))",
              "0\t7\n1\t8");
HIVE_FUNCTION("nvl", FirstPresent, "(x, fallback) - x, or the fallback if x is NULL", "(NULL, 'a')",
              "a");
HIVE_FUNCTION("greatest", Extreme<true>, "(a, b, ...) - the largest; NULL if one is", "(1, 3)",
              "3");
HIVE_FUNCTION("least", Extreme<false>, "(a, b, ...) - the smallest; NULL if one is", "(1, 3)", "1");

}  // namespace hive
