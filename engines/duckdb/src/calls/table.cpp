#include "calls/table.hpp"

#include <duckdb/function/table_function.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/expression/subquery_expression.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/tableref/bound_ref_wrapper.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression_binder/relation_binder.hpp>
#include <duckdb/planner/operator/logical_projection.hpp>
#include <duckdb/planner/operator/logical_unnest.hpp>
#include <duckdb/planner/tableref/bound_table_function.hpp>

#include "calls/barrier.hpp"
#include "calls/dispatchers.hpp"
#include "vectors/types.hpp"

namespace udfkit::duck {
namespace {

using duckdb::BinderException;
using duckdb::make_uniq;

constexpr std::size_t first_column_alias = 3;

struct TableData final : duckdb::FunctionData {
  explicit TableData(TableCall bound) : table_call(std::move(bound)) {}

  duckdb::unique_ptr<FunctionData> Copy() const override {
    return make_uniq<TableData>(table_call);
  }
  bool Equals(const FunctionData&) const override { return false; }

  TableCall table_call;
};

duckdb::unique_ptr<duckdb::SelectNode> carried_query(const duckdb::TableFunctionBindInput& input) {
  const auto& orders = input.ref.function->Cast<duckdb::FunctionExpression>().order_bys->orders;
  if (input.inputs.size() >= first_column_alias && orders.size() == 1 &&
      orders[0].expression->GetExpressionClass() == duckdb::ExpressionClass::SUBQUERY) {
    auto node = orders[0].expression->Cast<duckdb::SubqueryExpression>().subquery->node->Copy();
    if (node->type == duckdb::QueryNodeType::SELECT_NODE)
      return duckdb::unique_ptr_cast<duckdb::QueryNode, duckdb::SelectNode>(std::move(node));
  }
  throw BinderException("call a udfkit function by its own name");
}

duckdb::vector<std::string> column_names(const BoundCall& call,
                                         const duckdb::vector<duckdb::Value>& inputs) {
  const std::vector<std::string>& fields = call.function->result_type().field_names();
  duckdb::vector<std::string> own(fields.begin(), fields.end());
  duckdb::vector<std::string> names;
  for (std::size_t index = first_column_alias; index < inputs.size(); ++index)
    names.push_back(inputs[index].ToString());
  if (names.empty()) return own;
  if (names.size() != own.size()) {
    throw BinderException("%s gives the columns %s, so AS needs %llu %s, but has %llu",
                          call.function->call_text(), duckdb::StringUtil::Join(own, ", "),
                          own.size(), own.size() == 1 ? "name" : "names", names.size());
  }
  return names;
}

// When DuckDB undoes a correlation it drops a bare dummy scan, but still counts its column.
Plan plan_input(duckdb::Binder& binder, duckdb::BoundTableRef& rows) {
  Plan input = binder.CreatePlan(rows);
  if (input->type != duckdb::LogicalOperatorType::LOGICAL_DUMMY_SCAN) return input;
  Plan one_row = make_uniq<duckdb::LogicalProjection>(binder.GenerateTableIndex(), Expressions());
  one_row->expressions.push_back(make_uniq<duckdb::BoundConstantExpression>(1));
  one_row->AddChild(std::move(input));
  return one_row;
}

duckdb::unique_ptr<duckdb::TableRef> bind(duckdb::ClientContext& context,
                                          duckdb::TableFunctionBindInput& input) {
  const auto query = carried_query(input);
  const std::string name = input.inputs[0].ToString();
  require_optimizer(context, name);
  auto binder = duckdb::Binder::CreateBinder(context, input.binder);
  binder->SetCanContainNulls(true);
  const auto rows = binder->Bind(*query->from_table);
  Expressions arguments;
  for (auto& argument : query->select_list) {
    arguments.push_back(
        duckdb::RelationBinder(*binder, context, "the arguments of " + name).Bind(argument));
  }
  const TableCall table_call{bind_call(context, name, loader::FunctionKind::Table, arguments),
                             input.inputs[1] == duckdb::Value::BOOLEAN(true)};
  const bool is_sequential = table_call.is_sequential();
  if (is_sequential && !binder->correlated_columns.empty()) {
    throw BinderException(
        "%s keeps state between rows, so it cannot use columns of an outer query; use LATERAL VIEW",
        name);
  }

  const idx_t table_index = binder->GenerateTableIndex();
  Plan plan = make_uniq<duckdb::LogicalUnnest>(table_index);
  duckdb::vector<duckdb::LogicalType> types;
  for (const loader::Type& column : table_call.call.function->result_type().children()) {
    types.push_back(to_duckdb_type(column));
    plan->expressions.push_back(make_marker(table_call.call.name, types.back(),
                                            std::exchange(arguments, {}),
                                            make_uniq<TableData>(table_call)));
  }
  Plan input_rows = plan_input(*binder, *rows);
  // Without any input, the rows from close stand beside NULLs.
  if (is_sequential)
    input_rows = behind_nullable_barrier(std::move(input_rows), binder->GenerateTableIndex());
  plan->AddChild(std::move(input_rows));
  if (is_sequential) plan = behind_barrier(std::move(plan));

  binder->bind_context.AddGenericBinding(table_index, input.inputs[2].ToString(),
                                         column_names(table_call.call, input.inputs), types);
  input.binder->MergeCorrelatedColumns(binder->correlated_columns);
  return make_uniq<duckdb::BoundRefWrapper>(make_uniq<duckdb::BoundTableFunction>(std::move(plan)),
                                            std::move(binder));
}

}  // namespace

duckdb::TableFunction make_table_dispatcher() {
  duckdb::TableFunction function(table_dispatcher, {}, nullptr);
  function.varargs = duckdb::LogicalType::ANY;
  function.bind_replace = bind;
  return function;
}

const TableCall* table_call_of(const duckdb::LogicalOperator& node) {
  if (node.type != duckdb::LogicalOperatorType::LOGICAL_UNNEST ||
      node.expressions[0]->GetExpressionClass() != duckdb::ExpressionClass::BOUND_FUNCTION) {
    return nullptr;
  }
  const auto* data = dynamic_cast<const TableData*>(
      node.expressions[0]->Cast<duckdb::BoundFunctionExpression>().bind_info.get());
  return data != nullptr ? &data->table_call : nullptr;
}

}  // namespace udfkit::duck
