#include "attach/query_text.hpp"

#include <duckdb/common/exception/binder_exception.hpp>
#include <duckdb/parser/parser.hpp>
#include <map>

#include "udfkit/loader/text.hpp"

namespace udfkit::duck {
namespace {

class QueryTokens {
 public:
  explicit QueryTokens(const std::string& query) : lower_(loader::to_lower(query)) {
    for (const duckdb::SimplifiedToken& token : duckdb::Parser::Tokenize(query))
      starts_.push_back(token.start);
  }

  std::size_t size() const { return starts_.size(); }

  // It runs on to the end of the query.
  std::string_view from(std::size_t index) const {
    return index < size() ? std::string_view(lower_).substr(starts_[index]) : "";
  }

  bool is(std::size_t index, const std::string& word) const {
    const std::string_view text = from(index);
    return text.starts_with('"' + word + '"') ||
           (text.starts_with(word) &&
            (!loader::is_plain_name(word) ||
             !loader::is_plain_name("a" + std::string(text.substr(word.size(), 1))) ||
             text.size() == word.size()));
  }

 private:
  std::string lower_;
  std::vector<std::size_t> starts_;
};

}  // namespace

void refuse_ordinality(const std::string& query, const std::string& name) {
  if (loader::to_lower(query).find("ordinality") == std::string::npos) return;
  const QueryTokens tokens(query);
  std::vector<std::size_t> open_brackets;
  for (std::size_t index = 1; index < tokens.size(); ++index) {
    if (tokens.is(index, "(")) open_brackets.push_back(index);
    if (!tokens.is(index, ")") || open_brackets.empty()) continue;
    const std::size_t open = open_brackets.back();
    open_brackets.pop_back();
    if (tokens.is(open - 1, "query") && tokens.is(open + 1, "'")) {
      const std::string_view rest = tokens.from(open + 1).substr(1);
      const std::string inner(rest.substr(0, rest.size() - tokens.from(index).size() - 1));
      refuse_ordinality(duckdb::StringUtil::Replace(inner, "''", "'"), name);
    }
    if (tokens.is(open - 1, name) && tokens.is(index + 1, "with") &&
        tokens.is(index + 2, "ordinality")) {
      throw duckdb::BinderException(
          "DuckDB would ignore WITH ORDINALITY on %s; write unnest(%s(...)) WITH ORDINALITY", name,
          name);
    }
  }
}

void refuse_call_by_syntax(const std::string& query, const std::string& name) {
  static const std::multimap<std::string, std::string> words_by_callee{
      {"min", "summarize"},
      {"max", "summarize"},
      {"avg", "summarize"},
      {"stddev", "summarize"},
      {"count", "summarize"},
      {"approx_count_distinct", "summarize"},
      {"approx_quantile", "summarize"},
      {"array_agg", "array"},
      {"list", "show"},
      {"list_value", "["},
      {"contains", "in"},
      {"date_part", "extract"},
      {"to_years", "interval"},
      {"to_months", "interval"},
      {"to_days", "interval"},
      {"to_hours", "interval"},
      {"to_minutes", "interval"},
      {"to_seconds", "interval"},
      {"regexp_full_match", "similar"},
      {"regexp_full_match", "~"}};
  const auto [first, end] = words_by_callee.equal_range(name);
  if (first == end) return;
  const QueryTokens tokens(query);
  std::string found;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const bool opens_bracket = tokens.is(index + 1, "(");
    if (tokens.is(index, name) && opens_bracket && found != "summarize") return;
    for (auto entry = first; entry != end; ++entry) {
      // An IN with brackets is no call.
      if (tokens.is(index, entry->second) && !(entry->second == "in" && opens_bracket))
        found = entry->second;
    }
  }
  if (found.empty()) return;
  throw duckdb::BinderException(
      "for %s DuckDB would call your function %s in place of its own; give yours another name",
      duckdb::StringUtil::Upper(found), name);
}

}  // namespace udfkit::duck
