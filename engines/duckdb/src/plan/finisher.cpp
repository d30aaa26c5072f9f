#include <duckdb/optimizer/optimizer.hpp>
#include <duckdb/planner/expression/bound_unnest_expression.hpp>
#include <duckdb/planner/operator/logical_comparison_join.hpp>
#include <duckdb/planner/operator/logical_extension_operator.hpp>
#include <duckdb/planner/operator/logical_top_n.hpp>
#include <duckdb/planner/operator/logical_unnest.hpp>

#include "calls/aggregate.hpp"
#include "calls/barrier.hpp"
#include "calls/list.hpp"
#include "plan/added_columns.hpp"
#include "plan/operators.hpp"
#include "plan/sorted_rows.hpp"
#include "plan/stateful_calls.hpp"

namespace udfkit::duck {
namespace {

using duckdb::LogicalOperator;
using duckdb::LogicalOperatorType;

class LogicalSequence final : public duckdb::LogicalExtensionOperator {
 public:
  explicit LogicalSequence(Plan input) {
    SetEstimatedCardinality(input->estimated_cardinality);
    AddChild(std::move(input));
  }

  std::string GetName() const override { return "IN_ORDER"; }
  duckdb::vector<duckdb::ColumnBinding> GetColumnBindings() override {
    return children[0]->GetColumnBindings();
  }

  duckdb::PhysicalOperator& CreatePlan(duckdb::ClientContext&,
                                       duckdb::PhysicalPlanGenerator& planner) override {
    return plan_sequence(planner, planner.CreatePlan(*children[0]));
  }

 private:
  void ResolveTypes() override { types = children[0]->types; }
};

class LogicalTableCall final : public LogicalAddedColumns {
 public:
  LogicalTableCall(TableCall call, duckdb::LogicalUnnest& unnest)
      : LogicalAddedColumns(unnest), call_(std::move(call)) {}

  std::string GetName() const override { return "LATERAL_VIEW"; }

  duckdb::PhysicalOperator& CreatePlan(duckdb::ClientContext&,
                                       duckdb::PhysicalPlanGenerator& planner) override {
    return plan_table_call(planner, planner.CreatePlan(*children[0]), call_, std::move(expressions),
                           types, estimated_cardinality);
  }

 private:
  TableCall call_;
};

// A common table may be sorted too.
bool may_be_sorted(const LogicalOperator& node) {
  using enum LogicalOperatorType;
  if (node.type == LOGICAL_ORDER_BY || node.type == LOGICAL_TOP_N || node.type == LOGICAL_CTE_REF)
    return true;
  return node.type != LOGICAL_AGGREGATE_AND_GROUP_BY &&
         std::ranges::any_of(node.children,
                             [](const Plan& child) { return may_be_sorted(*child); });
}

// As in Hive, collect_list and its like get the rows of a sorted subquery in that order.
bool collects_sorted_rows(const LogicalOperator& node) {
  return node.type == LogicalOperatorType::LOGICAL_AGGREGATE_AND_GROUP_BY &&
         std::ranges::any_of(node.expressions,
                             [](const auto& call) { return follows_order_of_rows(*call); }) &&
         may_be_sorted(*node.children[0]);
}

// For a finished plan, where each such call has one of our operators at or below it.
bool has_call_that_sees_order(const LogicalOperator& node) {
  return node.type == LogicalOperatorType::LOGICAL_EXTENSION_OPERATOR ||
         std::ranges::any_of(node.children,
                             [](const Plan& child) { return has_call_that_sees_order(*child); });
}

void find_distinct_calls(duckdb::ClientContext& context, LogicalOperator& node) {
  for (Plan& child : node.children) find_distinct_calls(context, *child);
  for (auto& expression : node.expressions) tell_of_distinct(context, *expression);
}

// These tell the scans below them, as they run, which rows to skip.
void stop_skipping_rows(LogicalOperator& node) {
  if (auto* join = dynamic_cast<duckdb::LogicalComparisonJoin*>(&node))
    join->filter_pushdown.reset();
  if (auto* top = dynamic_cast<duckdb::LogicalTopN*>(&node)) top->dynamic_filter.reset();
}

// DuckDB would make each row's list, and then copy the rows out of it.
void stream_unnested_list(Plan& plan) {
  if (plan->type != LogicalOperatorType::LOGICAL_UNNEST || plan->expressions.size() != 1) return;
  auto* unnest = dynamic_cast<duckdb::BoundUnnestExpression*>(plan->expressions[0].get());
  const BoundCall* call = unnest != nullptr ? list_call_of(*unnest->child) : nullptr;
  if (call == nullptr) return;
  const TableCall table_call{.call = *call, .gives_struct = true};
  unnest->child->return_type = unnest->return_type;
  plan->expressions[0] = duckdb::unique_ptr<duckdb::Expression>(std::move(unnest->child));
  plan = duckdb::make_uniq<LogicalTableCall>(table_call, plan->Cast<duckdb::LogicalUnnest>());
}

// Returns whether a function in this plan depends on every row that reaches it.
bool finish(Plan& plan) {
  while (is_barrier(*plan)) plan = Plan(std::move(plan->children[0]));
  bool needs_every_row = false;
  for (Plan& child : plan->children) needs_every_row = finish(child) || needs_every_row;
  if (needs_every_row) stop_skipping_rows(*plan);

  const TableCall* call = table_call_of(*plan);
  const bool is_sequential = call != nullptr && call->is_sequential();
  // Several threads would store a common table's rows in any order.
  const bool stores_sorted_rows = plan->type == LogicalOperatorType::LOGICAL_MATERIALIZED_CTE &&
                                  may_be_sorted(*plan->children[0]) &&
                                  has_call_that_sees_order(*plan->children[1]);
  if (is_sequential || collects_sorted_rows(*plan) || stores_sorted_rows)
    plan->children[0] = duckdb::make_uniq<LogicalSequence>(std::move(plan->children[0]));
  if (call != nullptr)
    plan = duckdb::make_uniq<LogicalTableCall>(*call, plan->Cast<duckdb::LogicalUnnest>());
  stream_unnested_list(plan);
  return finish_stateful_call(plan) || is_sequential || needs_every_row;
}

}  // namespace

duckdb::OptimizerExtension make_plan_finisher() {
  duckdb::OptimizerExtension extension;
  extension.pre_optimize_function = [](duckdb::OptimizerExtensionInput& input, Plan& plan) {
    find_distinct_calls(input.context, *plan);
    fill_empty_groups(*plan);
    stream_lateral_calls(plan);
    run_conditions_before_stateful_calls(*plan);
    restore_sorted_order(input.optimizer.binder, *plan);
    separate_stateful_calls(input.optimizer.binder, *plan);
  };
  extension.optimize_function = [](duckdb::OptimizerExtensionInput&, Plan& plan) { finish(plan); };
  return extension;
}

}  // namespace udfkit::duck
