// From text to values: for CAST, and for the fields of a text table. Bad text gives NULL.
#include <set>

#include "common/time_text.hpp"
#include "hive/characters.hpp"
#include "hive/number_text.hpp"

namespace hive {
namespace {

void write_parsed(Writer& out, Text text) {
  visit_type(out.type(), [&]<class T>(std::type_identity<T>) {
    if constexpr (std::is_same_v<T, bool>) {
      if (const std::string word = ascii_lower(text); word == "true" || word == "false")
        out.set(word == "true");
    } else if constexpr (std::is_same_v<T, Int128>) {
      out.set(parse_decimal(text, out.type().precision(), out.type().scale()));
    } else if constexpr (std::is_integral_v<T>) {
      if (const auto number = parse_integer(text); number && std::in_range<T>(*number))
        out.set(static_cast<T>(*number));
    } else if constexpr (std::is_floating_point_v<T>) {
      out.set(parse_float<T>(text));
    } else if constexpr (std::is_same_v<T, Timestamp>) {
      out.set(common::parse_timestamp(text));
    } else if constexpr (std::is_same_v<T, Date>) {
      if (common::parse_timestamp(text)) out.set(common::take_date(text = common::trimmed(text)));
    } else {
      out.set(T{text});
    }
  });
}

struct CastBoolean {
  static Type initialize(const Call&) { return Type::of<Text>(); }
  static Text evaluate(bool value, Value) { return value ? "TRUE" : "FALSE"; }
};

struct CastText {
  static Type initialize(const Call& call) {
    call.convert<Text>(0);
    return call.type(1);
  }

  static void evaluate(Writer out, Text text, Value) {
    if (!out.type().is<bool>()) return write_parsed(out, text);
    const std::string word = ascii_lower(text);
    if (word == "false" || word == "0" || word == "no" || word == "off")
      throw Error("'" + std::string(text) +
                  "' is true as a boolean in Hive 2.3, and false in later versions; compare the "
                  "text instead");
    out.set(!text.empty());
  }
};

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
    // A field is read more strictly than a cast's text.
    if (text.find(' ') != Text::npos && (out.type().is<Int128>() || out.type().is<Date>())) return;
    if (text.find(' ') == Text::npos && out.type().is<Timestamp>()) return;
    if (!out.type().is_nested()) return write_parsed(out, text);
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
    std::set<Text> keys;
    if (text.empty()) return;
    for_each_item(text, level, [&](Text item) {
      const bool has_value = item.find(separator(level + 1)) != Text::npos;
      const Text key = take_until(item, separator(level + 1));
      if (key == null_text_ || !keys.insert(key).second) return;
      const auto entry = entries.add_entry();
      write(entry.first, key, level + 2);
      if (has_value) write(entry.second, item, level + 2);
    });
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

using Cast = Overloads<CastBoolean, CastText>;

}  // namespace

HIVE_FUNCTION("hive_cast", Cast,
              "(x, like) - x as text, read as a value of the type of like; CAST calls it",
              "('2.7', 0)", "2", .handles_null = true);
HIVE_FUNCTION("hive_field", TextField,
              "(text, like, null_text, separators) - a field of a text table, in the type of like",
              "('1|-', array(0), '-', '|')", "[1,null]", .handles_null = true);

}  // namespace hive
