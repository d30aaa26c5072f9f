// From text to values: for CAST, and for the fields of a text table. Bad text gives NULL.
#include <algorithm>
#include <cmath>
#include <set>

#include "characters.hpp"
#include "number_text.hpp"
#include "time/moments.hpp"

namespace hive {
namespace {

// For the types that have no parameters.
template <class T>
[[gnu::always_inline]] inline std::optional<T> parse_plain(Text text) {
  if constexpr (std::is_same_v<T, bool>) {
    if (const std::string word = ascii_lower(text); word == "true" || word == "false")
      return word == "true";
  } else if constexpr (std::is_integral_v<T>) {
    if (const auto number = parse_integer(text); number && std::in_range<T>(*number))
      return static_cast<T>(*number);
  } else if constexpr (std::is_floating_point_v<T>) {
    return parse_float<T>(text);
  } else if constexpr (std::is_same_v<T, Timestamp>) {
    return exact_timestamp_of(text);
  } else if constexpr (std::is_same_v<T, Date>) {
    if (const auto time = exact_timestamp_of(text)) return Date{*day_of(*time)};
  } else {
    return T{text};
  }
  return std::nullopt;
}

// Calls `take` with the value, if the text is one.
template <class Take>
void parse_as(TypeView type, Text text, Take take) {
  visit_type(type, [&]<class T>(std::type_identity<T>) {
    if constexpr (std::is_same_v<T, Int128>) {
      if (const auto value = parse_decimal(text, type.precision(), type.scale())) take(*value);
    } else if (const auto value = parse_plain<T>(text)) {
      take(*value);
    }
  });
}

// Hive takes a field for Base64 if it has only such characters, and else for the bytes themselves.
std::string bytes_of_field(Text text) {
  constexpr Text digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_";
  std::string bytes;
  unsigned bits = 0;
  int bit_count = 0;
  bool has_ended = false;
  for (const char c : text) {
    const std::size_t digit = digits.find(c);
    if (digit == Text::npos && Text("= \t\r\n").find(c) == Text::npos) return std::string(text);
    has_ended = has_ended || c == '=';
    if (digit == Text::npos || has_ended) continue;
    bits = bits << 6 | static_cast<unsigned>(digit < 64 ? digit : digit - 2);
    bit_count += 6;
    if (bit_count >= 8) bytes += static_cast<char>(bits >> (bit_count -= 8));
  }
  return bytes;
}

// A field is read more strictly than a cast's text.
template <class Take>
void parse_field(TypeView type, Text text, Take take) {
  const bool has_space = text.find(' ') != Text::npos;
  if (has_space ? type.is<Int128>() || type.is<Date>() : type.is<Timestamp>()) return;
  if (type.id() == TypeId::Binary) return parse_as(type, bytes_of_field(text), take);
  parse_as(type, text, take);
}

struct CastBoolean {
  static Type initialize(const Call&) { return Type::of<Text>(); }
  static Text evaluate(bool value, Value) { return value ? "TRUE" : "FALSE"; }
};

// Comparisons of text come here, and need no look at the type for each row.
template <class T>
struct CastTextTo {
  static bool accepts(const Call& call) {
    return call.size() == 2 && call.type(0).id() == TypeId::String &&
           call.type(1).id() != TypeId::Null && call.type(1).is<T>();
  }
  static std::optional<T> evaluate(Text text, std::optional<T>) { return parse_plain<T>(text); }
};

struct CastText {
  static Type initialize(const Call& call) {
    call.convert<Text>(0);
    return call.type(1);
  }

  static void evaluate(Writer out, Text text, Value) {
    if (!out.type().is<bool>())
      return parse_as(out.type(), text, [&](const auto& value) { out.set(value); });
    const std::string word = ascii_lower(text);
    if (word == "false" || word == "0" || word == "no" || word == "off")
      throw Error("'" + std::string(text) +
                  "' is true as a boolean in Hive 2.3, and false in later versions; compare the "
                  "text instead");
    out.set(!text.empty());
  }
};

// A number that compares with every bigint as the text's own number does. A double could not tell
// long integers apart.
struct ComparableNumber {
  static Type initialize(const Call&) { return Type::decimal(38, 1); }

  static std::optional<Int128> evaluate(Text text) {
    constexpr double past_any_integer = 1e36;
    if (text.find('.') == Text::npos) {
      if (const auto whole = parse_integer(text)) return Int128{*whole} * 10;
    }
    const auto number = parse_float<double>(text);
    if (!number) return std::nullopt;
    const double near = std::isnan(*number)
                            ? past_any_integer
                            : std::clamp(*number, -past_any_integer, past_any_integer);
    return static_cast<Int128>(std::floor(near)) * 10 + (std::floor(near) == near ? 0 : 5);
  }
};

// People write the end of a day as 24:00:00, and that of any month as its 31st.
template <class T>
struct ComparableMoment {
  static bool accepts(const Call& call) { return CastTextTo<T>::accepts(call); }

  static std::optional<T> evaluate(Text text, std::optional<T>) {
    const auto time = timestamp_of(text);
    if (!time) return std::nullopt;
    if constexpr (std::is_same_v<T, Date>) {
      return Date{*day_of(*time)};
    } else {
      return *time;
    }
  }
};

using ComparableText =
    Overloads<ComparableMoment<Date>, ComparableMoment<Timestamp>, ComparableNumber>;

// Each level of nesting has the next separator, and a map has two.
class TextField {
 public:
  Type initialize(const Call& call) {
    null_text_ = call.constant<Text>(2);
    separators_ = call.constant<Text>(3);
    return call.type(1);
  }

  void evaluate(Writer out, Text text, Value, Constant<Text>, Constant<Text>) const {
    write(out, text, 0);
  }

 private:
  void write(Writer out, Text text, std::size_t level) const {
    if (text == null_text_) return;
    if (!out.type().is_nested())
      return parse_field(out.type(), text, [&](const auto& value) { out.set(value); });
    if (out.type().id() == TypeId::Struct) {
      std::size_t index = 0;
      for_each_item(text, level, [&](Text item) {
        if (index < out.type().child_count()) write(out.field(index++), item, level + 1);
      });
    } else if (out.type().id() == TypeId::Array) {
      auto elements = out.as<ArrayWriter<Value>>();
      if (!text.empty())
        for_each_item(text, level, [&](Text item) { write(elements.add(), item, level + 1); });
    } else {
      write_map(out, text, level);
    }
  }

  void write_map(Writer out, Text text, std::size_t level) const {
    auto entries = out.as<MapWriter<Value, Value>>();
    std::set<std::string> keys;
    if (text.empty()) return;
    for_each_item(text, level, [&](Text item) {
      const bool has_value = item.find(separator(level + 1)) != Text::npos;
      const Text key = take_until(item, separator(level + 1));
      if (key == null_text_) return;
      // An entry whose key is no value of its type, or is one that came before, is left out.
      parse_field(out.type().child(0), key, [&]<class T>(const T& value) {
        if (!keys.insert(identity_of(value)).second) return;
        auto entry = entries.add_entry();
        entry.first.set(value);
        if (has_value) write(entry.second, item, level + 2);
      });
    });
  }

  static std::string identity_of(Text key) { return std::string(key); }
  static std::string identity_of(Binary key) { return std::string(key.bytes); }
  template <class T>
  static std::string identity_of(const T& key) {
    return {reinterpret_cast<const char*>(&key), sizeof key};
  }

  template <class Action>
  void for_each_item(Text text, std::size_t level, Action action) const {
    for (bool has_more = true; has_more;) {
      has_more = text.find(separator(level)) != Text::npos;
      action(take_until(text, separator(level)));
    }
  }

  char separator(std::size_t level) const {
    if (level >= separators_.size()) throw Error("the type is nested too deeply for a text table");
    return separators_[level];
  }

  Text null_text_;
  Text separators_;
};

using Cast =
    Overloads<CastBoolean, CastTextTo<double>, CastTextTo<Date>, CastTextTo<Timestamp>, CastText>;

}  // namespace

HIVE_FUNCTION("hive_cast", Cast,
              "(x, like) - x as text, read as a value of the type of like; CAST calls it",
              "('2.7', 0)", "2", .handles_null = true);
HIVE_FUNCTION("hive_comparable", ComparableText,
              "(text[, like]) - what stands for the text beside a bigint, or beside a date or a "
              "timestamp like this; = and < call it",
              "('2.7')", "2.5", .handles_null = true);
HIVE_FUNCTION("hive_field", TextField,
              "(text, like, null_text, separators) - a field of a text table, in the type of like",
              "('1|-', array(0), '-', '|')", "[1,null]", .handles_null = true);

}  // namespace hive
