#include "shell/sql/tree/table_calls.hpp"

#include <duckdb/parser/expression/columnref_expression.hpp>
#include <duckdb/parser/expression/constant_expression.hpp>
#include <duckdb/parser/expression/star_expression.hpp>
#include <duckdb/parser/expression/subquery_expression.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/tableref/joinref.hpp>
#include <duckdb/parser/tableref/subqueryref.hpp>

#include "calls/dispatchers.hpp"
#include "shell/sql/tokens/translation.hpp"

namespace udfkit::shell {
namespace {

using duckdb::FunctionExpression;
using duckdb::make_uniq;

constexpr std::ptrdiff_t marking_arguments = 2;

duck::ExpressionPointer literal(duckdb::Value value) {
  return make_uniq<duckdb::ConstantExpression>(std::move(value));
}

duckdb::unique_ptr<duckdb::SelectStatement> statement_of(
    duckdb::unique_ptr<duckdb::SelectNode> node) {
  auto statement = make_uniq<duckdb::SelectStatement>();
  statement->node = std::move(node);
  return statement;
}

// DuckDB's IsScalar is also true of count(*) and row_number(), which name no column.
bool is_constant(const duckdb::ParsedExpression& expression) {
  const auto* call = dynamic_cast<const FunctionExpression*>(&expression);
  bool is_free_of_rows = expression.IsScalar() && !expression.IsWindow() &&
                         (call == nullptr || call->function_name != "count_star");
  duckdb::ParsedExpressionIterator::EnumerateChildren(
      expression, [&](const duckdb::ParsedExpression& part) {
        is_free_of_rows = is_free_of_rows && is_constant(part);
      });
  return is_free_of_rows;
}

// The rows and arguments of the call. Constants stay in the call, where `initialize` can see them.
duck::TablePointer input_of(duckdb::SelectNode& select, FunctionExpression& call) {
  const std::string input_name = std::string(mark) + "input";
  auto input = make_uniq<duckdb::SelectNode>();
  input->from_table = std::move(select.from_table);
  input->where_clause = std::move(select.where_clause);
  input->sample = std::move(select.sample);
  for (duck::ExpressionPointer& argument : call.children) {
    if (is_constant(*argument)) continue;
    const std::string column = std::string(mark) + std::to_string(input->select_list.size());
    auto reference = make_uniq<duckdb::ColumnRefExpression>(column, input_name);
    reference->SetAlias(argument->ToString());
    argument->SetAlias(column);
    input->select_list.push_back(std::exchange(argument, std::move(reference)));
  }
  if (input->select_list.empty()) input->select_list.push_back(literal(1));
  return make_uniq<duckdb::SubqueryRef>(statement_of(std::move(input)), input_name);
}

}  // namespace

bool is_lateral_view(const duckdb::TableRef& table) {
  const auto* view = dynamic_cast<const duckdb::TableFunctionRef*>(&table);
  if (view == nullptr) return false;
  const auto& call = view->function->Cast<FunctionExpression>();
  return call.function_name == lateral_view_mark && std::ssize(call.children) >= marking_arguments;
}

void mark_as_lateral_view(FunctionExpression& call, const std::string& name) {
  if (call.distinct || call.filter || !call.order_bys->orders.empty()) {
    throw duckdb::BinderException(
        call, "%s is a table function, and takes no DISTINCT, FILTER or ORDER BY", name);
  }
  call.function_name = lateral_view_mark;
  call.schema.clear();
  call.children.insert(call.children.begin(), literal(duckdb::Value::BOOLEAN(false)));
  call.children.insert(call.children.begin(), literal(name));
}

void move_into_from_clause(duckdb::SelectNode& select, const std::string& name) {
  auto& call = select.select_list[0]->Cast<FunctionExpression>();
  if (!select.groups.grouping_sets.empty() || select.having || select.qualify ||
      select.aggregate_handling != duckdb::AggregateHandling::STANDARD_HANDLING) {
    throw duckdb::BinderException(call,
                                  "the table function %s cannot stand beside GROUP BY, HAVING or "
                                  "QUALIFY; use LATERAL VIEW or a subquery",
                                  name);
  }
  auto view = make_uniq<duckdb::TableFunctionRef>();
  const std::string view_name = name.substr(name.find('.') + 1);
  view->alias = view_name;
  view->query_location = call.GetQueryLocation();
  if (!call.GetAlias().empty())
    view->column_name_alias = duckdb::StringUtil::Split(call.GetAlias(), alias_separator);

  auto join = make_uniq<duckdb::JoinRef>(duckdb::JoinRefType::CROSS);
  join->left = input_of(select, call);
  mark_as_lateral_view(call, name);
  view->function =
      std::exchange(select.select_list[0], make_uniq<duckdb::StarExpression>(view_name));
  join->right = std::move(view);
  select.from_table = std::move(join);
}

duck::TablePointer dispatch_lateral_view(duck::TablePointer input, duckdb::TableFunctionRef& view) {
  if (view.with_ordinality == duckdb::OrdinalityType::WITH_ORDINALITY || view.sample) {
    throw duckdb::BinderException(
        view, "a udfkit table function takes no WITH ORDINALITY or TABLESAMPLE");
  }
  auto& call = view.function->Cast<FunctionExpression>();
  auto carried = make_uniq<duckdb::SelectNode>();
  carried->from_table = std::move(input);
  std::move(call.children.begin() + marking_arguments, call.children.end(),
            std::back_inserter(carried->select_list));
  auto carrier = make_uniq<duckdb::SubqueryExpression>();
  carrier->subquery_type = duckdb::SubqueryType::SCALAR;
  carrier->subquery = statement_of(std::move(carried));

  call.function_name = duck::table_dispatcher;
  call.children.resize(marking_arguments);
  call.children.push_back(view.alias.empty() ? call.children[0]->Copy() : literal(view.alias));
  for (const std::string& column : view.column_name_alias) call.children.push_back(literal(column));
  call.order_bys->orders.emplace_back(duckdb::OrderType::ORDER_DEFAULT,
                                      duckdb::OrderByNullType::ORDER_DEFAULT, std::move(carrier));

  auto dispatched = make_uniq<duckdb::TableFunctionRef>();
  dispatched->function = std::move(view.function);
  dispatched->query_location = view.query_location;
  return dispatched;
}

}  // namespace udfkit::shell
