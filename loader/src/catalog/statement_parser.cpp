#include "udfkit/loader/statement.hpp"
#include "udfkit/loader/text.hpp"
#include "udfkit/loader/tokens.hpp"

namespace udfkit::loader {
namespace {

class Parser : TokenCursor {
 public:
  explicit Parser(std::string_view statement) : TokenCursor(statement) {}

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
    if (accept("create database") || accept("create schema")) return create_database();
    if (accept("drop database") || accept("drop schema")) return drop_database();
    if (accept("show databases") || accept("show schemas")) return ShowDatabases{pattern()};
    if (accept("use")) return unless_qualified(UseDatabase{take_name("a database name")});
    if (accept("create")) return create_function();
    if (accept("drop")) return drop_function();
    if (accept("reload")) return reload();
    if (accept("rollback function")) return RollbackFunction{function_name(false)};
    if (accept("show functions")) return ShowFunctions{pattern()};
    if (accept("describe function") || accept("desc function")) return describe_function();
    if (accept("set")) return set();
    return std::nullopt;
  }

  std::optional<ResourceKind> resources(const std::string& verb) {
    if (accept(verb + " jar") || accept(verb + " jars")) return ResourceKind::Jar;
    if (accept(verb + " file") || accept(verb + " files")) return ResourceKind::File;
    return std::nullopt;
  }

  std::optional<Statement> create_function() {
    CreateFunction create;
    if (accept("or replace")) create.on_conflict = OnConflict::Replace;
    create.is_temporary = accept("temporary") || accept("temp");
    if (!accept("function")) return std::nullopt;
    if (accept("if not exists")) {
      if (create.on_conflict == OnConflict::Replace)
        refuse("OR REPLACE and IF NOT EXISTS exclude each other", 3);
      create.on_conflict = OnConflict::Keep;
    }
    create.name = function_name(create.is_temporary);
    if (accept("(")) return std::nullopt;  // The engine's own kind, such as a macro.
    if (!accept("as")) expected("AS 'class'");
    create.class_name = take_string("the class");
    create.is_fenced = accept("fenced");
    for (bool has_more = accept("using"); has_more; has_more = accept(",")) {
      const bool is_jar = accept("jar");
      if (!is_jar && !accept("file")) expected("JAR or FILE");
      (is_jar ? create.jars : create.files).push_back(path());
    }
    create.is_fenced = create.is_fenced || accept("fenced");
    return create;
  }

  std::optional<Statement> drop_function() {
    const bool is_temporary = accept("temporary") || accept("temp");
    if (!accept("function")) return std::nullopt;
    const bool if_exists = accept("if exists");
    return DropFunction{function_name(is_temporary), is_temporary, if_exists};
  }

  Statement reload() {
    if (accept("functions")) return ListChangedFunctions{};
    if (!accept("function")) expected("FUNCTION");
    return at_end() ? Statement(ListChangedFunctions{}) : ReloadFunction{function_name(false)};
  }

  std::optional<Statement> create_database() {
    const bool if_not_exists = accept("if not exists");
    return unless_qualified(CreateDatabase{take_name("a database name"), if_not_exists});
  }

  std::optional<Statement> drop_database() {
    const bool if_exists = accept("if exists");
    const std::string database = take_name("a database name");
    return unless_qualified(
        DropDatabase{database, if_exists, !accept("restrict") && accept("cascade")});
  }

  // `catalog.schema` is the engine's.
  std::optional<Statement> unless_qualified(Statement statement) {
    if (accept(".")) return std::nullopt;
    return statement;
  }

  std::optional<std::string> pattern() {
    if (!accept("like") && at_end()) return std::nullopt;
    return take_value({Kind::String, Kind::Word, Kind::QuotedName}, "a pattern in quotes");
  }

  DescribeFunction describe_function() {
    const bool is_extended = next + 1 < tokens.size() && !peek(1).is(".") && accept("extended");
    if (!at_end() && peek().is_name()) return {function_name(false), is_extended};
    return {take_value({Kind::String, Kind::Symbol}, "a function name"), is_extended};
  }

  // Other forms, such as SET x TO y, are the engine's.
  std::optional<Statement> set() {
    Set setting;
    for (; !at_end() && !peek().is("="); ++next) {
      if (!setting.key.empty() && behind(1).end() != peek().position) return std::nullopt;
      setting.key += peek().text;
    }
    if (setting.key == "-v") return Set{};
    if (at_end()) return setting;
    if (setting.key.empty()) expected("a key");
    ++next;
    setting.value = "";
    if (at_end()) return setting;
    // A value ends with its line, so that a forgotten semicolon does not swallow the next
    // statement.
    const std::size_t start = peek().position;
    const std::size_t line_end = text.find('\n', peek().end());
    while (!at_end() && peek().position < line_end) ++next;
    setting.value = text.substr(start, behind(1).end() - start);
    return setting;
  }

  std::string function_name(bool is_temporary) {
    std::string first = take_name("a function name");
    if (!accept(".")) return first;
    if (is_temporary) refuse("a temporary function belongs to no database; leave this part out", 2);
    return first + "." + take_name("a function name");
  }

  std::string path() { return take_value({Kind::Bare, Kind::String}, "a path"); }

  std::vector<std::string> paths(std::size_t least) {
    std::vector<std::string> all;
    while (all.size() < least || !at_end()) all.push_back(path());
    return all;
  }

  [[noreturn]] void expected(const std::string& what) const { refuse("expected " + what); }
};

}  // namespace

std::optional<Statement> parse_statement(std::string_view text) { return Parser(text).statement(); }

}  // namespace udfkit::loader
