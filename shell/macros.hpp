// Runs Hive's statements on macros. As in Hive, a macro and a temporary function share one name:
// the later hides the earlier, and dropping either kind frees the name.
#pragma once

#include "shell/databases.hpp"
#include "shell/engine.hpp"
#include "shell/sql/tree/macro.hpp"
#include "udfkit/loader/tokens.hpp"

namespace udfkit::shell {

class Macros {
 public:
  Macros(duckdb::Connection& connection, loader::Session& session, const Databases& databases)
      : connection_(connection), session_(session), databases_(databases) {}

  struct Header {
    std::string name;
    std::vector<Macro::Parameter> parameters;
  };

  // Takes CREATE TEMPORARY MACRO up to its body. Nothing for another statement, or for DuckDB's
  // form, which has AS.
  static std::optional<Header> take_header(loader::TokenCursor& cursor);

  // Makes the rest of the statement the condition of a query, so that it can be translated, and
  // gets it back from that query's SQL.
  static loader::TokenCursor as_query(loader::TokenCursor cursor);
  static duck::ExpressionPointer parse_body(const std::string& query);

  // The body is ready to be bound.
  void create(Header header, duck::ExpressionPointer body, std::string definition);

  // Returns whether the statement is DROP TEMPORARY MACRO.
  bool run_drop(std::string_view statement);

  // Each returns whether the statement was about a macro, and is done.
  bool run(const loader::DropFunction& drop, ResultSink& sink);
  bool run(const loader::DescribeFunction& describe, ResultSink& sink) const;
  bool run(const loader::CreateFunction& create, ResultSink& sink);

  const MacroMap& all() const { return macros_; }

 private:
  void drop(const std::string& name);

  duckdb::Connection& connection_;
  loader::Session& session_;
  const Databases& databases_;
  MacroMap macros_;
};

}  // namespace udfkit::shell
