#include "sql_text.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include "cells.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::sqlite {
namespace {

bool is_in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$' || c > 127; }

// Words, quoted texts and single marks. A doubled quote splits its text, which does no harm here.
std::vector<std::string_view> tokens_of(std::string_view sql) {
  std::vector<std::string_view> tokens;
  const auto length_until = [&](std::string_view end, std::size_t from) {
    return std::min(sql.find(end, from), sql.size() - end.size()) + end.size();
  };
  for (std::size_t length = 0; !sql.empty(); sql.remove_prefix(length)) {
    if (sql.starts_with("--") || sql.starts_with("/*")) {
      length = length_until(sql[0] == '-' ? "\n" : "*/", 2);
      continue;
    }
    length = static_cast<std::size_t>(std::ranges::find_if_not(sql, is_in_word) - sql.begin());
    if (sql.substr(0, 1).find_first_of("'\"`[") == 0)
      length = length_until(sql[0] == '[' ? "]" : sql.substr(0, 1), 1);
    length = std::max<std::size_t>(length, 1);
    if (sql[0] > ' ' || length > 1) tokens.push_back(sql.substr(0, length));
  }
  return tokens;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// What is known inside one pair of brackets.
struct Level {
  bool may_be_merged = false;
  bool is_in_from = false;
};

bool has_offset(const std::vector<std::string_view>& tokens, std::size_t open) {
  int depth = 1;
  bool has_limit = false;
  for (std::size_t at = open + 1; at < tokens.size() && depth > 0; ++at) {
    if (tokens[at] == "(") ++depth;
    if (tokens[at] == ")") --depth;
    if (depth == 1 && tokens[at] == "limit") has_limit = true;
    if (depth == 1 && tokens[at] == "offset" && has_limit) return true;
  }
  return false;
}

Level level_opened_at(const std::vector<std::string_view>& tokens, std::size_t at, Level outer) {
  const auto before = [&](std::size_t count) { return at >= count ? tokens[at - count] : ""; };
  if (has_offset(tokens, at)) return {};
  // Older releases merge even a materialized one.
  if (before(1) == "materialized")
    return {before(2) == "not" || sqlite3_libversion_number() < 3'040'000};
  const bool is_table = outer.is_in_from && is_one_of(before(1), {"from", "join", ",", "("});
  return {outer.may_be_merged || is_table || before(1) == "as", is_table};
}

}  // namespace

std::vector<CallInText> calls_in(std::string_view sql, std::string_view name) {
  const std::string lower = loader::to_lower(sql);
  const std::vector<std::string_view> tokens = tokens_of(lower);
  std::vector<CallInText> calls;
  std::vector<Level> levels(1);
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    const bool is_quoted = token.find_first_of("\"`[") == 0;
    if (token == "(") {
      levels.push_back(level_opened_at(tokens, at, levels.back()));
    } else if (token == ")" && levels.size() > 1) {
      levels.pop_back();
    } else if (token == "from") {
      levels.back().is_in_from = true;
    } else if (is_one_of(token,
                         {"select", "where", "group", "having", "order", "window", "limit"})) {
      levels.back().is_in_from = false;
    } else if (tokens[at + 1] == "(" &&
               (is_quoted ? token.substr(1, token.size() - 2) : token) == name) {
      calls.push_back({is_quoted, levels.back().may_be_merged});
    }
  }
  return calls;
}

}  // namespace udfkit::sqlite
