// DuckDB runs `FROM t, f(t.x)` as a join: it finds the different values of x, calls f on those, and
// joins the rows back. That takes nine times as long as a call on each row of t, which this makes
// of it.
#include <duckdb/optimizer/column_binding_replacer.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/operator/logical_comparison_join.hpp>
#include <duckdb/planner/operator/logical_delim_get.hpp>
#include <duckdb/planner/operator/logical_projection.hpp>

#include "calls/barrier.hpp"
#include "calls/expressions.hpp"
#include "calls/list.hpp"
#include "plan/operators.hpp"

namespace udfkit::duck {
namespace {

using duckdb::BoundColumnRefExpression;
using duckdb::ColumnBinding;
using duckdb::LogicalComparisonJoin;
using duckdb::LogicalOperator;
using duckdb::LogicalOperatorType;

// The right side of such a join.
struct LateralCall {
  std::vector<duckdb::LogicalProjection*> projections;  // From the lowest up.
  LogicalOperator* unnest = nullptr;
};

bool is_column(const duckdb::unique_ptr<duckdb::Expression>& expression) {
  return expression->GetExpressionType() == duckdb::ExpressionType::BOUND_COLUMN_REF;
}

// Whether its only conditions are those that join the rows back.
bool is_plain_lateral_join(const LogicalComparisonJoin& join) {
  return join.join_type == duckdb::JoinType::INNER && !join.predicate && !join.delim_flipped &&
         join.conditions.size() == join.duplicate_eliminated_columns.size() &&
         std::ranges::all_of(join.duplicate_eliminated_columns, is_column);
}

std::optional<LateralCall> lateral_call_in(LogicalOperator& node) {
  if (node.type != LogicalOperatorType::LOGICAL_DELIM_JOIN ||
      !is_plain_lateral_join(node.Cast<LogicalComparisonJoin>()))
    return std::nullopt;
  LateralCall call{{}, node.children[1].get()};
  for (; call.unnest->type == LogicalOperatorType::LOGICAL_PROJECTION;
       call.unnest = call.unnest->children[0].get())
    call.projections.insert(call.projections.begin(),
                            &call.unnest->Cast<duckdb::LogicalProjection>());
  const auto has_call = [](const auto& list) { return has_part(*list, list_call_of); };
  if (call.unnest->type != LogicalOperatorType::LOGICAL_UNNEST ||
      call.unnest->children[0]->type != LogicalOperatorType::LOGICAL_DELIM_GET ||
      std::ranges::none_of(call.unnest->expressions, has_call))
    return std::nullopt;
  return call;
}

// Puts the join's left side in the place of the different values.
void call_on_each_row(Plan& plan, const LateralCall& call, Plan& root) {
  auto& join = plan->Cast<LogicalComparisonJoin>();
  duckdb::ColumnBindingReplacer inside;
  for (const ColumnBinding& value : call.unnest->children[0]->GetColumnBindings()) {
    inside.replacement_bindings.emplace_back(value,
                                             join.duplicate_eliminated_columns[value.column_index]
                                                 ->Cast<BoundColumnRefExpression>()
                                                 .binding);
  }
  inside.VisitOperator(*join.children[1]);

  LogicalOperator& rows = *join.children[0];
  rows.ResolveOperatorTypes();
  duckdb::ColumnBindingReplacer above;
  for (const ColumnBinding& column : rows.GetColumnBindings()) {
    const duckdb::LogicalType& type = rows.types[above.replacement_bindings.size()];
    ColumnBinding passed = column;
    for (duckdb::LogicalProjection* projection : call.projections) {
      projection->expressions.push_back(duckdb::make_uniq<BoundColumnRefExpression>(type, passed));
      passed = {projection->table_index, projection->expressions.size() - 1};
    }
    above.replacement_bindings.emplace_back(column, passed);
  }
  call.unnest->children[0] = std::move(join.children[0]);
  plan = Plan(std::move(join.children[1]));
  above.stop_operator = plan.get();
  above.VisitOperator(*root);
}

void stream_calls_below(Plan& plan, Plan& root) {
  for (Plan& child : plan->children) stream_calls_below(child, root);
  if (const std::optional<LateralCall> call = lateral_call_in(*plan))
    call_on_each_row(plan, *call, root);
}

}  // namespace

void stream_lateral_calls(Plan& plan) { stream_calls_below(plan, plan); }

}  // namespace udfkit::duck
