// Joining, cutting and padding text.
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

struct ConcatTextsWithSeparator {
  static void evaluate(StringWriter out, Text separator, std::optional<Text> first,
                       Variadic<std::optional<Text>> rest) {
    bool has_part = first.has_value();
    if (first) out.append(*first);
    for (const std::optional<Text> part : rest) {
      if (!part) continue;
      if (std::exchange(has_part, true)) out.append(separator);
      out.append(*part);
    }
  }
};

struct ConcatAnyWithSeparator {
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
    if (position >= 0) {
      take_characters(text, position - 1);
    } else {
      // No character has more than four bytes, so the text's start need not be counted.
      const std::int64_t wanted = -std::int64_t{position};
      text.remove_prefix(text.size() - std::min(text.size(), static_cast<std::size_t>(4 * wanted)));
      const std::int64_t skipped = count_characters(text) - wanted;
      if (skipped < 0) return {};
      take_characters(text, skipped);
    }
    return first_characters(text, length);
  }
};

struct SubstringOfBytes {
  static Binary evaluate(Binary binary, int position, int length = INT32_MAX) {
    const std::int64_t skipped =
        position < 0 ? std::ssize(binary.bytes) + position : std::max(position - 1, 0);
    if (skipped < 0 || skipped > std::ssize(binary.bytes) || length < 0) return {};
    return {
        binary.bytes.substr(static_cast<std::size_t>(skipped), static_cast<std::size_t>(length))};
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
    const std::int64_t missing = length - count_characters(text);
    if (padding.size() == 1) {
      std::ranges::fill(out.extend(static_cast<std::size_t>(missing)), padding[0]);
    } else {
      for (std::int64_t left = missing, step = count_characters(padding); left > 0; left -= step)
        out.append(first_characters(padding, left));
    }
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
    char* end = out.extend(text.size()).data() + text.size();
    if (text.size() >= 8 && is_ascii(text)) {
      for (std::size_t at = 0; at < text.size(); at += 8) {
        const std::size_t start = std::min(at, text.size() - 8);
        store_word(end - 8 - start, __builtin_bswap64(load_word(text.data() + start)));
      }
      return;
    }
    while (!text.empty()) {
      const Text character = take_character(text);
      copy_text(end -= character.size(), character);
    }
  }
};

struct Replace {
  static void evaluate(StringWriter out, Text text, Text old_part, Text new_part) {
    if (old_part.empty()) {
      for (out.append(new_part); !text.empty(); out.append(new_part))
        out.append(take_character(text));
      return;
    }
    for_each_piece(text, old_part, [&](Text piece, bool is_last) {
      out.append(piece);
      if (!is_last) out.append(new_part);
    });
  }
};

class Translate {
 public:
  void evaluate(StringWriter out, Text text, Text from, Text to) {
    if (from != from_ || to != to_) pair_up(from, to);
    // Each character is written as four bytes, of which the next overwrites what is too much.
    const std::span<char> room = out.extend(text.size() * widest_ + 4);
    char* end = room.data();
    while (!text.empty()) {
      const Character partner = partner_of(text);
      std::memcpy(end, partner.bytes, sizeof partner.bytes);
      end += partner.size;
    }
    out.remove_suffix(static_cast<std::size_t>(room.data() + room.size() - end));
  }

 private:
  struct Character {
    explicit Character(Text text = {}) : size(static_cast<std::uint32_t>(text.size())) {
      if (!text.empty()) sql_text::copy_in_pieces<1>(bytes, text.data(), text.size());
    }
    char bytes[4] = {};
    std::uint32_t size;
  };

  // Takes the first character off the text.
  Character partner_of(Text& text) const {
    const Text before = text;
    const auto code = static_cast<int>(take_code_point(text));
    if (code < 128) return ascii_partners_[code];
    if (const auto position = codes_.find(code)) return partners_[*position];
    return Character(before.substr(0, before.size() - text.size()));
  }

  void pair_up(Text from, Text to) {
    from_ = from;
    to_ = to;
    codes_.clear();
    partners_.clear();
    widest_ = 1;
    for (int code = 0; code < 128; ++code) {
      const auto itself = static_cast<char>(code);
      ascii_partners_[code] = Character({&itself, 1});
    }
    while (!from.empty()) {
      const auto code = static_cast<int>(take_code_point(from));
      const Character partner(take_characters(to));
      if (!codes_.insert(code).is_new) continue;
      partners_.push_back(partner);
      if (code < 128) ascii_partners_[code] = partner;
      widest_ = std::max<std::size_t>(widest_, partner.size);
    }
  }

  std::optional<std::string> from_;
  std::string to_;
  HashSet<int> codes_;
  std::vector<Character> partners_;  // Of those codes.
  Character ascii_partners_[128];
  std::size_t widest_ = 1;
};

struct Position {
  static int evaluate(Text text, Text part) {
    const std::size_t at = text.find(part);
    return at == Text::npos ? 0 : static_cast<int>(count_characters(text.substr(0, at))) + 1;
  }
};

using AnyConcat = Overloads<ConcatBinaries, Concat>;
using ConcatWithSeparator = Overloads<ConcatTextsWithSeparator, ConcatAnyWithSeparator>;
using Substring = Overloads<SubstringToEnd, SubstringOfLength, SubstringOfBytes>;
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

}  // namespace hive
