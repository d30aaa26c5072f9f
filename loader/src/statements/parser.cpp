#include <algorithm>

#include "text/fail.hpp"
#include "udfkit/loader/statement.hpp"
#include "udfkit/loader/text.hpp"
#include "udfkit/loader/tokens.hpp"

namespace udfkit::loader {
namespace {

using Kind = Token::Kind;

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), tokens_(tokenize(text)) {}

  std::optional<Statement> statement() {
    std::optional<Statement> parsed = by_first_words();
    if (parsed && !at_end()) expected("the end of the statement (is a ; missing?)");
    return parsed;
  }

 private:
  std::optional<Statement> by_first_words() {
    if (const auto kind = resources("add")) return AddResources{*kind, paths(1)};
    if (const auto kind = resources("list")) return ListResources{*kind};
    if (const auto kind = resources("delete")) return DeleteResources{*kind, paths(0)};
    if (accept({"create", "database"}) || accept({"create", "schema"})) return create_database();
    if (accept({"drop", "database"}) || accept({"drop", "schema"})) return drop_database();
    if (accept({"show", "databases"}) || accept({"show", "schemas"}))
      return ShowDatabases{pattern()};
    if (accept({"use"})) return unless_qualified(UseDatabase{name("a database name")});
    if (accept({"create"})) return create_function();
    if (accept({"drop"})) return drop_function();
    if (accept({"reload"})) return reload();
    if (accept({"rollback", "function"})) return RollbackFunction{function_name(false)};
    if (accept({"show", "functions"})) return ShowFunctions{pattern()};
    if (accept({"describe", "function"}) || accept({"desc", "function"}))
      return describe_function();
    if (accept({"set"})) return set();
    return std::nullopt;
  }

  std::optional<ResourceKind> resources(std::string_view verb) {
    if (accept({verb, "jar"}) || accept({verb, "jars"})) return ResourceKind::Jar;
    if (accept({verb, "file"}) || accept({verb, "files"})) return ResourceKind::File;
    return std::nullopt;
  }

  std::optional<Statement> create_function() {
    CreateFunction create;
    if (accept({"or", "replace"})) create.on_conflict = OnConflict::Replace;
    create.is_temporary = accept({"temporary"}) || accept({"temp"});
    if (!accept({"function"})) return std::nullopt;
    if (accept({"if", "not", "exists"})) {
      if (create.on_conflict == OnConflict::Replace)
        refuse_at(next_ - 3, "OR REPLACE and IF NOT EXISTS exclude each other");
      create.on_conflict = OnConflict::Keep;
    }
    create.name = function_name(create.is_temporary);
    if (accept({"("})) return std::nullopt;  // The engine's own kind, such as a macro.
    if (!accept({"as"})) expected("AS 'class'");
    create.class_name = take({Kind::String}, "the class in quotes");
    create.is_fenced = accept({"fenced"});
    for (bool has_more = accept({"using"}); has_more; has_more = accept({","})) {
      const bool is_jar = accept({"jar"});
      if (!is_jar && !accept({"file"})) expected("JAR or FILE");
      (is_jar ? create.jars : create.files).push_back(path());
    }
    create.is_fenced = create.is_fenced || accept({"fenced"});
    return create;
  }

  std::optional<Statement> drop_function() {
    const bool is_temporary = accept({"temporary"}) || accept({"temp"});
    if (!accept({"function"})) return std::nullopt;
    const bool if_exists = accept({"if", "exists"});
    return DropFunction{function_name(is_temporary), is_temporary, if_exists};
  }

  Statement reload() {
    if (accept({"functions"})) return ListChangedFunctions{};
    if (!accept({"function"})) expected("FUNCTION");
    return at_end() ? Statement(ListChangedFunctions{}) : ReloadFunction{function_name(false)};
  }

  std::optional<Statement> create_database() {
    const bool if_not_exists = accept({"if", "not", "exists"});
    return unless_qualified(CreateDatabase{name("a database name"), if_not_exists});
  }

  std::optional<Statement> drop_database() {
    const bool if_exists = accept({"if", "exists"});
    const std::string database = name("a database name");
    return unless_qualified(
        DropDatabase{database, if_exists, !accept({"restrict"}) && accept({"cascade"})});
  }

  // `catalog.schema` is the engine's.
  std::optional<Statement> unless_qualified(Statement statement) {
    if (accept({"."})) return std::nullopt;
    return statement;
  }

  std::optional<std::string> pattern() {
    if (!accept({"like"}) && at_end()) return std::nullopt;
    return take({Kind::String, Kind::Word, Kind::QuotedName}, "a pattern in quotes");
  }

  DescribeFunction describe_function() {
    const bool is_extended =
        next_ + 1 < tokens_.size() && !tokens_[next_ + 1].is(".") && accept({"extended"});
    if (!at_end() && tokens_[next_].is_name()) return {function_name(false), is_extended};
    return {take({Kind::String, Kind::Symbol}, "a function name"), is_extended};
  }

  // Other forms, such as SET x TO y, are the engine's.
  std::optional<Statement> set() {
    Set setting;
    for (; !at_end() && !tokens_[next_].is("="); ++next_) {
      if (!setting.key.empty() && tokens_[next_ - 1].end() != tokens_[next_].position)
        return std::nullopt;
      setting.key += tokens_[next_].text;
    }
    if (setting.key == "-v") return Set{};
    if (at_end()) return setting;
    if (setting.key.empty()) expected("a key");
    ++next_;
    setting.value = "";
    if (at_end()) return setting;
    // A value ends with its line, so that a forgotten semicolon does not swallow the next
    // statement.
    const std::size_t start = tokens_[next_].position;
    const std::size_t line_end = text_.find('\n', tokens_[next_].end());
    while (!at_end() && tokens_[next_].position < line_end) ++next_;
    setting.value = text_.substr(start, tokens_[next_ - 1].end() - start);
    return setting;
  }

  std::string name(std::string_view what) { return take({Kind::Word, Kind::QuotedName}, what); }

  std::string function_name(bool is_temporary) {
    std::string first = name("a function name");
    if (!accept({"."})) return first;
    if (is_temporary)
      refuse_at(next_ - 2, "a temporary function belongs to no database; leave this part out");
    return first + "." + name("a function name");
  }

  std::string path() { return take({Kind::Bare, Kind::String}, "a path"); }

  std::vector<std::string> paths(std::size_t least) {
    std::vector<std::string> all;
    while (all.size() < least || !at_end()) all.push_back(path());
    return all;
  }

  bool at_end() const { return next_ == tokens_.size(); }

  bool accept(std::initializer_list<std::string_view> words) {
    std::size_t index = next_;
    for (const std::string_view word : words) {
      if (index == tokens_.size() || !tokens_[index++].is(word)) return false;
    }
    next_ = index;
    return true;
  }

  std::string take(std::initializer_list<Kind> kinds, std::string_view what) {
    if (at_end() || std::ranges::find(kinds, tokens_[next_].kind) == kinds.end()) expected(what);
    return tokens_[next_++].value();
  }

  [[noreturn]] void expected(std::string_view what) const {
    refuse_at(next_, fmt::format("expected {}", what));
  }

  [[noreturn]] void refuse_at(std::size_t token, const std::string& cause) const {
    throw SyntaxError(cause, text_,
                      token < tokens_.size() ? tokens_[token].position : tokens_.back().end());
  }

  std::string_view text_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

}  // namespace

std::optional<Statement> parse_statement(std::string_view text) { return Parser(text).statement(); }

}  // namespace udfkit::loader
