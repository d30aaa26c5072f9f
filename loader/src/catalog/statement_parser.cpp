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
    if (accept("create")) return create();
    if (accept("drop")) return drop();
    if (accept("reload")) return reload();
    if (accept("rollback function")) return RollbackFunction{name_of("function")};
    if (accept("show functions")) return ShowFunctions{pattern()};
    if (accept("describe function") || accept("desc function")) return describe_function();
    if (accept("rollback plugin")) return RollbackPlugin{name_of("plugin")};
    if (accept("show plugins")) return ShowPlugins{pattern()};
    if (accept("describe plugin") || accept("desc plugin")) return describe_plugin();
    if (accept("set")) return set();
    return std::nullopt;
  }

  std::optional<ResourceKind> resources(const std::string& verb) {
    if (accept(verb + " jar") || accept(verb + " jars")) return ResourceKind::Jar;
    if (accept(verb + " file") || accept(verb + " files")) return ResourceKind::File;
    return std::nullopt;
  }

  std::optional<Statement> create() {
    OnConflict on_conflict = accept("or replace") ? OnConflict::Replace : OnConflict::Fail;
    const bool is_temporary = accept("temporary") || accept("temp");
    const bool is_plugin = accept("plugin");
    if (!is_plugin && !accept("function")) return std::nullopt;
    if (accept("if not exists")) {
      if (on_conflict == OnConflict::Replace)
        refuse("OR REPLACE and IF NOT EXISTS exclude each other", 3);
      on_conflict = OnConflict::Keep;
    }
    const std::string name = name_of(is_plugin ? "plugin" : "function", is_temporary);
    if (is_plugin) {
      if (!sees("using jar") && !sees("using file") && !sees("fenced using")) expected("USING JAR");
      return with_sources(CreatePlugin{name, {}, {}, is_temporary, on_conflict});
    }
    if (accept("(")) return std::nullopt;  // The engine's own kind, such as a macro.
    if (!accept("as")) expected("AS 'class'");
    return with_sources(
        CreateFunction{name, take_string("the class"), is_temporary, {}, {}, on_conflict});
  }

  template <class Creation>
  Creation with_sources(Creation creation) {
    creation.is_fenced = accept("fenced");
    for (bool has_more = accept("using"); has_more; has_more = accept(",")) {
      const bool is_jar = accept("jar");
      if (!is_jar && !accept("file")) expected("JAR or FILE");
      (is_jar ? creation.jars : creation.files).push_back(path());
    }
    creation.is_fenced = creation.is_fenced || accept("fenced");
    return creation;
  }

  std::optional<Statement> drop() {
    const bool is_temporary = accept("temporary") || accept("temp");
    const bool is_plugin = accept("plugin");
    if (!is_plugin && !accept("function")) return std::nullopt;
    const bool if_exists = accept("if exists");
    if (is_plugin) return DropPlugin{name_of("plugin", is_temporary), is_temporary, if_exists};
    return DropFunction{name_of("function", is_temporary), is_temporary, if_exists};
  }

  Statement reload() {
    if (accept("plugin")) return ReloadPlugin{name_of("plugin")};
    if (accept("functions")) return ListChangedFunctions{};
    if (!accept("function")) expected("FUNCTION or PLUGIN");
    return at_end() ? Statement(ListChangedFunctions{}) : ReloadFunction{name_of("function")};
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

  bool accept_extended() {
    return next + 1 < tokens.size() && !peek(1).is(".") && accept("extended");
  }

  // Without a name after it, `plugin` is one of the engine's tables or databases.
  std::optional<Statement> describe_plugin() {
    if (at_end() || peek().is(".")) return std::nullopt;
    accept_extended();
    return DescribePlugin{name_of("plugin")};
  }

  DescribeFunction describe_function() {
    const bool is_extended = accept_extended();
    if (!at_end() && peek().is_name()) return {name_of("function"), is_extended};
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

  // `kind` is "function" or "plugin".
  std::string name_of(const std::string& kind, bool is_temporary = false) {
    std::string first = take_name("a " + kind + " name");
    if (!accept(".")) return first;
    if (is_temporary)
      refuse("a temporary " + kind + " belongs to no database; leave this part out", 2);
    return first + "." + take_name("a " + kind + " name");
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
