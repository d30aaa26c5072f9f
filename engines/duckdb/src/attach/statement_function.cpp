#include "attach/statement_function.hpp"

#include <duckdb/main/client_context.hpp>
#include <duckdb/main/config.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/parser.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/statement/select_statement.hpp>

#include "calls/dispatchers.hpp"
#include "udfkit/loader/error.hpp"

namespace udfkit::duck {
namespace {

bool is_plain_call(const duckdb::unique_ptr<duckdb::ParsedExpression>& expression) {
  using Class = duckdb::ExpressionClass;
  if (expression->GetExpressionClass() != Class::FUNCTION) return false;
  const auto& call = expression->Cast<duckdb::FunctionExpression>();
  return call.function_name == "udfkit" && call.schema.empty() && call.children.size() == 1 &&
         (call.children[0]->GetExpressionClass() == Class::CONSTANT ||
          call.children[0]->GetExpressionClass() == Class::PARAMETER);
}

// In such a query no view, macro or default from a database file has a part.
bool has_only_statements(const std::string& query) {
  duckdb::Parser parser;
  parser.ParseQuery(query);
  if (parser.statements.size() != 1 ||
      parser.statements[0]->type != duckdb::StatementType::SELECT_STATEMENT)
    return false;
  const duckdb::QueryNode& node = *parser.statements[0]->Cast<duckdb::SelectStatement>().node;
  if (node.type != duckdb::QueryNodeType::SELECT_NODE) return false;
  const auto& select = node.Cast<duckdb::SelectNode>();
  return select.from_table->type == duckdb::TableReferenceType::EMPTY_FROM &&
         select.cte_map.map.empty() && select.modifiers.empty() && !select.where_clause &&
         select.groups.group_expressions.empty() && !select.having && !select.qualify &&
         std::ranges::all_of(select.select_list, is_plain_call);
}

void run_statements(duckdb::DataChunk& arguments, duckdb::ExpressionState& state,
                    duckdb::Vector& result) try {
  duckdb::ClientContext& context = state.GetContext();
  if (!duckdb::DBConfig::GetConfig(context).options.enable_external_access)
    throw loader::Error("function statements need enable_external_access");
  if (!has_only_statements(context.GetCurrentQuery()))
    throw loader::Error(
        "a function statement must stand alone, as SELECT udfkit('...') or SELECT udfkit(?), and "
        "be executed rather than made a relation");
  const duckdb::Value script = arguments.GetValue(0, 0);
  if (script.IsNull()) throw loader::Error("udfkit takes the text of a function statement");
  const std::string answer = loader::execute_script(
      session_of(context), duckdb::StringValue::Get(script), !context.transaction.IsAutoCommit());
  result.Reference(answer.empty() ? duckdb::Value(duckdb::LogicalType::VARCHAR)
                                  : duckdb::Value(answer));
} catch (const loader::Error& error) {
  // DuckDB would end a transaction for the other kind, and its work would be lost.
  if (!state.GetContext().transaction.IsAutoCommit())
    throw duckdb::CatalogException(std::string(error.what()));
  throw duckdb::InvalidInputException(std::string(error.what()));
}

}  // namespace

duckdb::ScalarFunction make_statement_function(
    std::function<void(duckdb::ClientContext&, const std::function<void()>& run)> around) {
  const auto run = [around = std::move(around)](duckdb::DataChunk& arguments,
                                                duckdb::ExpressionState& state,
                                                duckdb::Vector& result) {
    around(state.GetContext(), [&] { run_statements(arguments, state, result); });
  };
  duckdb::ScalarFunction function("udfkit", {duckdb::LogicalType::VARCHAR},
                                  duckdb::LogicalType::VARCHAR, run);
  function.stability = duckdb::FunctionStability::VOLATILE;
  function.null_handling = duckdb::FunctionNullHandling::SPECIAL_HANDLING;
  function.errors = duckdb::FunctionErrors::CAN_THROW_RUNTIME_ERROR;
  return function;
}

}  // namespace udfkit::duck
