// Making arrays, maps and structs, taking them apart, and choosing among values.
#include <udfkit/extras/numbers.hpp>
#include "characters.hpp"

namespace hive {
namespace {

void require_pairs(const Call& call) {
  if (call.size() % 2 != 0) throw Error("takes its arguments in pairs", UDFKIT_BAD_ARGUMENT);
}

struct MakeArray {
  static Type initialize(const Call& call) {
    return Type::array(convert_to_common_type(call, call.arguments_from(0)));
  }
  static void evaluate(ArrayWriter<Value> out, Variadic<Value> elements) {
    for (const Value element : elements) out.push_back(element);
  }
};

struct MakeMap {
  static Type initialize(const Call& call) {
    require_pairs(call);
    if (call.size() > 0 && call.type(0).is_nested()) call.refuse_type(0, "a plain value");
    const Type key = convert_to_common_type(call, call.arguments_from(0, 2));
    return Type::map(key, convert_to_common_type(call, call.arguments_from(1, 2)));
  }

  // A repeated key keeps its first place and its last value.
  void evaluate(MapWriter<Value, Value> out, Variadic<Value> parts) {
    keys.resize(parts.size() / 2);
    for (std::size_t index = 0; index < keys.size(); ++index) {
      if (parts[2 * index].is_null())
        throw ArgumentError(2 * index, "is NULL, which a key cannot be");
      keys[index].clear();
      pack(keys[index], parts[2 * index]);
    }
    for (auto key = keys.begin(); key != keys.end(); ++key) {
      if (std::find(keys.begin(), key, *key) != key) continue;
      const auto last =
          static_cast<std::size_t>(keys.rend() - std::find(keys.rbegin(), keys.rend(), *key)) - 1;
      out.insert(parts[2 * last], parts[2 * last + 1]);
    }
  }

  std::vector<std::string> keys;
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

template <bool HasPosition>
struct ExplodeArray {
  static Type initialize(const Call& call) {
    if (call.type(0).id() != TypeId::Array)
      call.refuse_type(0, HasPosition ? "an array" : "an array or a map");
    const Type element = call.type(0).child(0);
    return HasPosition ? Type::structure({{"pos", Type::of<int>()}, {"val", element}})
                       : Type::structure({{"col", element}});
  }
  static void process(AnyRows& rows, Array<Value> elements) {
    int position = 0;
    for (const Value element : elements)
      HasPosition ? rows.forward(position++, element) : rows.forward(element);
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
  static Type initialize(const Call& call) { return convert_to_common_type(call, {0, 1}); }
  static Value evaluate(Value value, Value fallback) { return value.is_null() ? fallback : value; }
};

template <bool IsGreatest>
struct Extreme {
  static Type initialize(const Call& call) {
    call.require_count(2, Call::any_number());
    return extras::convert_for_comparison(call, call.arguments_from(0));
  }
  static void evaluate(Writer out, Variadic<Value> values) {
    visit_type(out.type(), [&]<class T>(std::type_identity<T>) {
      T best = values[0].as<T>();
      for (const Value value : values) {
        const T each = value.as<T>();
        if (IsGreatest ? extras::is_less(best, each) : extras::is_less(each, best)) best = each;
      }
      out.set(best);
    });
  }
};

using Explode = Overloads<ExplodeMap, ExplodeArray<false>>;

}  // namespace

HIVE_FUNCTION("array", MakeArray, "(a, b, ...) - an array of these, in their common type", "(1, 2)",
              "[1,2]", .handles_null = true);
HIVE_FUNCTION("map", MakeMap, "(key, value, ...) - a map of these", "('a', 1)", R"({"a":1})",
              .handles_null = true);
HIVE_FUNCTION("named_struct", MakeStruct, "(name, value, ...) - a struct of these", "('a', 1)",
              R"({"a":1})", .handles_null = true);
HIVE_FUNCTION("size", Size, "(x) - the number of elements of an array or a map; -1 for NULL",
              "(array(7, 8))", "2", .handles_null = true);
HIVE_FUNCTION("explode", Explode,
              "(x) - a row for each element of an array, or each entry of a map", "(array(7, 8))",
              "7\n8");
HIVE_FUNCTION("posexplode", ExplodeArray<true>,
              "(array) - a row for each element, with its position from 0", "(array(7, 8))",
              "0\t7\n1\t8");
HIVE_FUNCTION("nvl", FirstPresent, "(x, fallback) - x, or the fallback if x is NULL", "(NULL, 'a')",
              "a", .handles_null = true);
HIVE_FUNCTION("greatest", Extreme<true>, "(a, b, ...) - the largest; NULL if one is", "(1, 3)",
              "3");
HIVE_FUNCTION("least", Extreme<false>, "(a, b, ...) - the smallest; NULL if one is", "(1, 3)", "1");

}  // namespace hive
