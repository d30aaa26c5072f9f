// Finding a value by its position or key, and testing one.
#include <fstream>

#include "characters.hpp"

namespace hive {
namespace {

struct ElementOfArray {
  static bool accepts(const Call& call) { return call.type(0).id() == TypeId::Array; }
  static Type initialize(const Call& call) {
    call.convert<std::int64_t>(1);
    return call.type(0).child(0);
  }
  static Value evaluate(Array<Value> elements, std::int64_t position) {
    const auto index = static_cast<std::size_t>(position);
    return index < elements.size() ? elements[index] : Value();
  }
};

struct ValueOfKey {
  static Type initialize(const Call& call) {
    if (call.type(0).id() != TypeId::Map) call.refuse_type(0, "an array or a map");
    call.convert({1}, call.type(0).child(0));
    return call.type(0).child(1);
  }
  static Value evaluate(Map<Value, Value> entries, Value key) {
    return entries.find(key).value_or(Value());
  }
};

// The commonest types need no look at the type for each row.
template <class T>
struct FieldOfType {
  static bool accepts(const Call& call) {
    return std::ranges::all_of(call.arguments_from(0),
                               [&](std::size_t at) { return call.type(at).is<T>(); });
  }
  static int evaluate(std::optional<T> wanted, std::optional<T> first,
                      Variadic<std::optional<T>> rest) {
    if (!wanted) return 0;
    if (first == *wanted) return 1;
    for (std::size_t index = 0; index < rest.size(); ++index) {
      if (rest[index] == *wanted) return static_cast<int>(index) + 2;
    }
    return 0;
  }
};

struct FieldOfAny {
  // Hive converts nothing here, so 2 is not 2L.
  Type initialize(const Call& call) {
    call.require_count(2, Call::any_number());
    for (const std::size_t argument : call.arguments_from(0)) {
      if (call.type(argument).is_nested()) call.refuse_type(argument, "a plain value");
      if (argument > 0 && call.type(argument).id() == call.type(0).id())
        of_same_type.push_back(argument);
    }
    return Type::of<int>();
  }
  int evaluate(Value wanted, Variadic<Value> choices) const {
    if (wanted.is_null()) return 0;
    for (const std::size_t argument : of_same_type) {
      if (choices[argument - 1] == wanted) return static_cast<int>(argument);
    }
    return 0;
  }
  std::vector<std::size_t> of_same_type;
};

struct InFile {
  using Lines = HashSet<OwnedString>;

  void initialize(const Call& call) {
    const auto path = call.constant<std::optional<Text>>(1);
    if (!path) return;
    // Hive finds an added file by the last part of its path too.
    const std::string name(path->substr(path->rfind('/') + 1));
    lines = &call.shared("lines of " + name, [&] { return read(call.host().file_path(name)); });
  }
  bool evaluate(Text line, Constant<Text>) const { return lines->contains(line); }

  // A line ends in \n, \r or both.
  static Lines read(const std::string& path) {
    std::ifstream file(path);
    Lines found;
    for (std::string line; std::getline(file, line);) {
      Text rest = line;
      do {
        found.insert(take_until(rest, '\r'));
      } while (!rest.empty());
    }
    if (!file.eof()) throw Error("cannot read the file " + path);
    return found;
  }

  const Lines* lines = nullptr;
};

template <bool WantsNull>
struct TestForNull {
  static bool evaluate(Value value) { return value.is_null() == WantsNull; }
};

struct AssertTrue {
  static std::optional<bool> evaluate(std::optional<bool> condition) {
    if (!condition.value_or(false)) throw Error("the assertion failed");
    return std::nullopt;
  }
};

using Subscript = Overloads<ElementOfArray, ValueOfKey>;
using FieldPosition = Overloads<FieldOfType<Text>, FieldOfType<int>, FieldOfAny>;

}  // namespace

HIVE_FUNCTION("index", Subscript, "(x, i) - x[i], of an array or a map", "(array(7, 8), 1)", "8");
HIVE_FUNCTION("field", FieldPosition,
              "(x, a, b, ...) - which of a, b, ... has the type and value of x, from 1; or 0",
              "('b', 'a', 'b')", "2", .handles_null = true);
HIVE_FUNCTION(
    "in_file", InFile,
    "(s, file) - whether s is a whole line of a file from ADD FILE; NULL if either is NULL",
    "('a', NULL)", "NULL");
HIVE_FUNCTION("isnull", TestForNull<true>, "(x) - x IS NULL", "(1)", "false", .handles_null = true);
HIVE_FUNCTION("isnotnull", TestForNull<false>, "(x) - x IS NOT NULL", "(1)", "true",
              .handles_null = true);
HIVE_FUNCTION("assert_true", AssertTrue, "(condition) - NULL if it is true, and otherwise an error",
              "(1 < 2)", "NULL");

}  // namespace hive
