// Joining, cutting and padding text.
#include <numeric>

#include "characters.hpp"

namespace hive {
namespace {

struct Concat {
  static Type initialize(const Call& call) {
    call.require_count(1, Call::any_number());
    call.convert(call.arguments_from(0), Type::of<Text>());
    return Type::of<Text>();
  }
  static void evaluate(StringWriter out, Variadic<Text> parts) {
    for (const Text part : parts) out.append(part);
  }
};

struct ConcatBinaries {
  Binary evaluate(Binary first, Variadic<Binary> rest) {
    joined = first.bytes;
    for (const Binary part : rest) joined += part.bytes;
    return {joined};
  }
  std::string joined;
};

struct ConcatWithSeparator {
  static Type initialize(const Call& call) {
    call.require_count(2, Call::any_number());
    for (const std::size_t index : call.arguments_from(1)) {
      if (call.type(index).is_nested()) {
        call.require<Array<Text>>(index);
      } else {
        call.require<Text>(index);
      }
    }
    return Type::of<Text>();
  }

  static void evaluate(StringWriter out, Text separator, Variadic<Value> parts) {
    Text before;
    for (const Value part : parts) {
      if (part.is_null()) continue;
      out.append(std::exchange(before, separator));
      if (!part.type().is_nested()) {
        out.append(part.as<Text>());
        continue;
      }
      Text inside;
      for (const auto element : part.as<Array<std::optional<Text>>>()) {
        out.append(std::exchange(inside, separator));
        out.append(element.value_or("null"));
      }
    }
  }
};

struct SubstringOfLength {
  static Text evaluate(Text text, int position, int length) {
    const std::int64_t skipped =
        position < 0 ? count_characters(text) + position : std::max(position - 1, 0);
    if (skipped < 0) return {};
    take_characters(text, skipped);
    return first_characters(text, length);
  }
};

struct SubstringToEnd {
  static Text evaluate(Text text, int position) {
    return SubstringOfLength::evaluate(text, position, INT32_MAX);
  }
};

template <bool IsLeft>
struct Pad {
  static void evaluate(StringWriter out, Text text, int length, Text padding) {
    if (padding.empty()) return out.set_null();
    if (length < 0) throw ArgumentError(1, "must not be negative");
    text = first_characters(text, length);
    if (!IsLeft) out.append(text);
    const std::int64_t step = count_characters(padding);
    for (std::int64_t left = length - count_characters(text); left > 0; left -= step)
      out.append(first_characters(padding, left));
    if (IsLeft) out.append(text);
  }
};

template <bool TrimsLeft, bool TrimsRight>
struct Trim {
  static Text evaluate(Text text) {
    if (TrimsLeft) text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return TrimsRight ? text.substr(0, text.find_last_not_of(' ') + 1) : text;
  }
};

struct Reverse {
  static void evaluate(StringWriter out, Text text) {
    for (std::size_t start = text.size(); start-- > 0;) {
      if (!starts_character(text[start])) continue;
      out.append(text.substr(start));
      text = text.substr(0, start);
    }
  }
};

struct Replace {
  static void evaluate(StringWriter out, Text text, Text old_part, Text new_part) {
    for (std::size_t at = 0; (at = text.find(old_part)) != Text::npos;) {
      out.append(text.substr(0, at));
      out.append(new_part);
      text.remove_prefix(at + old_part.size());
      if (text.empty() && old_part.empty()) break;
      if (old_part.empty()) out.append(take_characters(text));
    }
    out.append(text);
  }
};

struct Translate {
  static void evaluate(StringWriter out, Text text, Text from, Text to) {
    while (!text.empty()) {
      const Text character = take_characters(text);
      const std::size_t at = from.find(character);
      Text rest = to;
      if (at != Text::npos) take_characters(rest, count_characters(from.substr(0, at)));
      out.append(at == Text::npos ? character : first_characters(rest, 1));
    }
  }
};

struct Position {
  static int evaluate(Text text, Text part) {
    const std::size_t at = text.find(part);
    return at == Text::npos ? 0 : static_cast<int>(count_characters(text.substr(0, at))) + 1;
  }
};

struct Levenshtein {
  void initialize(const Call& call) { host = call.host(); }

  int evaluate(Text left, Text right) {
    costs.resize(static_cast<std::size_t>(count_characters(right)) + 1);
    std::iota(costs.begin(), costs.end(), 0);
    while (!left.empty()) {
      if (costs.size() > 10'000) host->check_cancelled();
      const Text character = take_characters(left);
      Text rest = right;
      int diagonal = costs[0]++;
      for (std::size_t index = 1; index < costs.size(); ++index) {
        const int replaced = diagonal + (character == take_characters(rest) ? 0 : 1);
        diagonal = costs[index];
        costs[index] = std::min({replaced, diagonal + 1, costs[index - 1] + 1});
      }
    }
    return costs.back();
  }

  std::optional<Host> host;
  std::vector<int> costs;
};

using AnyConcat = Overloads<ConcatBinaries, Concat>;
using Substring = Overloads<SubstringToEnd, SubstringOfLength>;
using TrimBoth = Trim<true, true>;
using TrimLeft = Trim<true, false>;
using TrimRight = Trim<false, true>;

}  // namespace

HIVE_FUNCTION("concat", AnyConcat, "(a, b, ...) - the values joined as text; NULL if one is",
              "('n', 1)", "n1");
HIVE_FUNCTION("concat_ws", ConcatWithSeparator,
              "(separator, a, b, ...) - joins strings and arrays of them, and skips NULL arguments",
              "(',', array('a', 'b'), 'c')", "a,b,c", .handles_null = true);
HIVE_FUNCTION(
    "substr", Substring,
    "(s, position[, length]) - part of s, from 1; a negative position counts from the end",
    "('hello', 2, 3)", "ell");
HIVE_FUNCTION("substring", Substring, "(s, position[, length]) - the same as substr",
              "('hello', -2)", "lo");
HIVE_FUNCTION("lpad", Pad<true>, "(s, length, pad) - s padded on the left, or cut, to this length",
              "('7', 3, '0')", "007");
HIVE_FUNCTION("rpad", Pad<false>,
              "(s, length, pad) - s padded on the right, or cut, to this length", "('7', 3, '0')",
              "700");
HIVE_FUNCTION("trim", TrimBoth, "(s) - s without the spaces at its ends", "(' a ')", "a");
HIVE_FUNCTION("ltrim", TrimLeft, "(s) - s without the spaces at its start", "(' a')", "a");
HIVE_FUNCTION("rtrim", TrimRight, "(s) - s without the spaces at its end", "('a ')", "a");
HIVE_FUNCTION("reverse", Reverse, "(s) - the characters of s, last first", "('abc')", "cba");
HIVE_FUNCTION("replace", Replace, "(s, old, new) - s with new in place of each old",
              "('a-b', '-', '+')", "a+b");
HIVE_FUNCTION("translate", Translate,
              "(s, from, to) - swaps each character of from for its partner in to, or drops it",
              "('hello', 'el', 'ip')", "hippo");
HIVE_FUNCTION("instr", Position, "(s, part) - where part first stands in s, from 1; or 0",
              "('abc', 'c')", "3");
HIVE_FUNCTION("levenshtein", Levenshtein, "(a, b) - the number of edits from a to b",
              "('kitten', 'sitting')", "3");

}  // namespace hive
