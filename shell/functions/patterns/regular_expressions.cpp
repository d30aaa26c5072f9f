#include "characters.hpp"
#include "matcher.hpp"

namespace hive {
namespace {

struct WithPattern {
  void initialize(const Call& call) { matcher.prepare(call, 1); }
  Matcher matcher;
};

struct Split : WithPattern {
  void evaluate(ArrayWriter<Text> pieces, Text text, Text pattern) {
    matcher.start(pattern, text);
    if (const Text separator = matcher.plain_text(); !separator.empty())
      return for_each_piece(text, separator, [&](Text piece, bool) { pieces.push_back(piece); });
    std::size_t start = 0;
    while (matcher.find_next()) {
      if (matcher.end() == 0) continue;
      pieces.push_back(text.substr(start, matcher.begin() - start));
      start = matcher.end();
    }
    pieces.push_back(text.substr(start));
  }
};

struct Matches : WithPattern {
  bool evaluate(Text text, Text pattern) {
    matcher.start(pattern, text);
    return !pattern.empty() && matcher.find_next();
  }
};

struct ExtractGroup : WithPattern {
  std::optional<Text> evaluate(Text text, Text pattern, int group) {
    matcher.start(pattern, text);
    if (!matcher.find_next()) return "";
    if (group < 0) throw ArgumentError(2, "must not be negative");
    return matcher.group(static_cast<std::size_t>(group));
  }
};

struct ExtractFirstGroup : ExtractGroup {
  std::optional<Text> evaluate(Text text, Text pattern) {
    return ExtractGroup::evaluate(text, pattern, 1);
  }
};

struct ReplaceAll : WithPattern {
  void evaluate(StringWriter out, Text text, Text pattern, Text replacement) {
    std::size_t start = 0;
    for (matcher.start(pattern, text); matcher.find_next(); start = matcher.end()) {
      out.append(text.substr(start, matcher.begin() - start));
      append_replacement(out, replacement);
    }
    out.append(text.substr(start));
  }

  void append_replacement(StringWriter& out, Text rest) const {
    for (std::size_t at = 0; (at = rest.find_first_of("$\\")) != Text::npos;) {
      out.append(rest.substr(0, at));
      const bool is_group = rest[at] == '$';
      rest.remove_prefix(at + 1);
      if (rest.empty())
        throw ArgumentError(2, "ends in a $ or a backslash; put a backslash before it");
      out.append(is_group ? matcher.group(take_group(rest)).value_or("") : take_characters(rest));
    }
    out.append(rest);
  }

  // It has as many digits as still name a group.
  std::size_t take_group(Text& rest) const {
    if (rest.starts_with('{'))
      return matcher.group_number(std::string(take_until(rest, '}').substr(1)));
    const auto digit = [&] { return rest.empty() ? 10 : static_cast<std::size_t>(rest[0] - '0'); };
    if (digit() > 9)
      throw ArgumentError(2, "has a $ that names no group; put a backslash before it");
    std::size_t number = 0;
    do {
      number = number * 10 + digit();
      rest.remove_prefix(1);
    } while (digit() <= 9 && number * 10 + digit() <= matcher.group_count());
    return number;
  }
};

using Extract = Overloads<ExtractFirstGroup, ExtractGroup>;

}  // namespace

HIVE_FUNCTION("split", Split,
              "(s, pattern) - the pieces of s around the matches of a Java regular expression",
              "('a1b22c', '[0-9]+')", R"(["a","b","c"])");
HIVE_FUNCTION("rlike", Matches, "(s, pattern) - whether a part of s matches; also s RLIKE pattern",
              "('abc', '^a')", "true");
HIVE_FUNCTION("regexp_extract", Extract,
              "(s, pattern[, group]) - a group of the first match, by default 1; or ''",
              "('id=42', '=([0-9]+)')", "42");
HIVE_FUNCTION("regexp_replace", ReplaceAll,
              "(s, pattern, replacement) - replaces every match; $1 is its first group",
              "('a-b-c', '-', '')", "abc");

}  // namespace hive
