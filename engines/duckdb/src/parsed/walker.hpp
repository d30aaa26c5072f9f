// Visits all of a parsed statement. DuckDB's own iterator stops at subqueries and knows no
// statements.
#pragma once

#include <duckdb/parser/parsed_expression.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/sql_statement.hpp>
#include <duckdb/parser/tableref.hpp>

namespace duckdb {
class ColumnDefinition;
class UpdateSetInfo;
struct AlterInfo;
struct CreateInfo;
}  // namespace duckdb

namespace udfkit::duck {

using ExpressionPointer = duckdb::unique_ptr<duckdb::ParsedExpression>;
using TablePointer = duckdb::unique_ptr<duckdb::TableRef>;

// Each virtual method goes on into the node's parts; an override calls it to do so.
class Walker {
 public:
  virtual ~Walker() = default;

  void walk(duckdb::SQLStatement& statement) { visit_statement(statement); }

 protected:
  virtual void visit_statement(duckdb::SQLStatement& statement);
  virtual void visit_expression(ExpressionPointer& expression);
  virtual void visit_table(TablePointer& table);
  virtual void visit_select(duckdb::SelectNode& select);
  virtual void visit_order(duckdb::OrderByNode&) {}
  // Of a WITH clause.
  virtual void visit_subquery_name(const std::string&) {}
  // An expression that names a column of a result.
  virtual void visit_output(ExpressionPointer& expression) { walk(expression); }

  void walk(ExpressionPointer& expression);
  void walk(TablePointer& table);
  void walk(duckdb::QueryNode& node);

 private:
  void walk(duckdb::CommonTableExpressionMap& ctes);
  void walk(duckdb::UpdateSetInfo& update);
  void walk(duckdb::CreateInfo& create);
  void walk(duckdb::AlterInfo& alter);
  void walk(duckdb::ColumnDefinition& column);
  void walk_change(duckdb::SQLStatement& statement);
  void walk_orders(duckdb::vector<duckdb::OrderByNode>& orders);
  void walk_outputs(duckdb::vector<ExpressionPointer>& outputs);

  template <class T>
  void walk(duckdb::unique_ptr<T>& part) {
    if (part) walk(*part);
  }

  template <class T>
  void walk(duckdb::vector<T>& parts) {
    for (T& part : parts) walk(part);
  }

  template <class... Parts>
  void walk_all(Parts&... parts) {
    (walk(parts), ...);
  }
};

}  // namespace udfkit::duck
