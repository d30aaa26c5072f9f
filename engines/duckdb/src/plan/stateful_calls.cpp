#include "plan/stateful_calls.hpp"

#include <duckdb/execution/operator/projection/physical_projection.hpp>
#include <duckdb/planner/binder.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/operator/logical_filter.hpp>
#include <duckdb/planner/operator/logical_unnest.hpp>

#include "calls/expressions.hpp"
#include "calls/scalar.hpp"
#include "plan/added_columns.hpp"
#include "plan/operators.hpp"

namespace udfkit::duck {
namespace {

using duckdb::ExpressionIterator;
using Part = duckdb::unique_ptr<duckdb::Expression>;

constexpr const char* in_order_mark = "udfkit:in order";

// The input's columns, and then the value of one expression.
class LogicalInOrder final : public LogicalAddedColumns {
 public:
  using LogicalAddedColumns::LogicalAddedColumns;

  std::string GetName() const override { return "STATEFUL_CALL"; }

  duckdb::PhysicalOperator& CreatePlan(duckdb::ClientContext&,
                                       duckdb::PhysicalPlanGenerator& planner) override {
    duckdb::PhysicalOperator& input = plan_sequence(planner, planner.CreatePlan(*children[0]));
    Expressions columns;
    for (const duckdb::LogicalType& each : input.types)
      columns.push_back(duckdb::make_uniq<duckdb::BoundReferenceExpression>(each, columns.size()));
    columns.push_back(std::move(expressions[0]));
    duckdb::PhysicalOperator& projection =
        planner.Make<duckdb::PhysicalProjection>(types, std::move(columns), estimated_cardinality);
    projection.children.push_back(input);
    return projection;
  }
};

class CallMover {
 public:
  CallMover(duckdb::Binder& binder, duckdb::LogicalOperator& node) : binder_(binder), node_(node) {}

  // Returns whether it moved any.
  bool run() {
    duckdb::LogicalOperatorVisitor::EnumerateExpressions(node_, [&](Part* root) {
      const bool must_stay = (*root)->IsAggregate() || (*root)->IsWindow() ||
                             node_.type == duckdb::LogicalOperatorType::LOGICAL_UNNEST;
      if (!must_stay) return move_calls_of(*root);
      ExpressionIterator::EnumerateChildren(**root, [&](Part& child) { move_calls_of(child); });
    });
    return has_moved_;
  }

 private:
  void move_calls_of(Part& root) {
    if (move_users_calls(root)) move_down(root);
  }

  // Hive calls a stateful function for every row, but draws a rand(seed) only where it needs one.
  // So that stays in its expression, which moves as a whole. Returns whether the part has one.
  bool move_users_calls(Part& part) {
    bool has_built_in = false;
    ExpressionIterator::EnumerateChildren(
        *part, [&](Part& child) { has_built_in = move_users_calls(child) || has_built_in; });
    if (!is_stateful_call(*part)) return has_built_in;
    promise_order(*part);
    if (scalar_call_of(*part)->found->is_built_in) return true;
    move_down(part);
    return false;
  }

  void move_down(Part& part) {
    const duckdb::LogicalType type = part->return_type;
    const idx_t table_index = binder_.GenerateTableIndex();
    Part column = duckdb::make_uniq<duckdb::BoundColumnRefExpression>(
        part->GetName(), type, duckdb::ColumnBinding(table_index, 0));
    Expressions moved;
    moved.push_back(std::exchange(part, std::move(column)));
    Plan unnest = duckdb::make_uniq<duckdb::LogicalUnnest>(table_index);
    unnest->expressions.push_back(make_marker(in_order_mark, type, std::move(moved)));
    unnest->AddChild(std::move(node_.children[0]));
    node_.children[0] = behind_barrier(std::move(unnest));
    has_moved_ = true;
  }

  duckdb::Binder& binder_;
  duckdb::LogicalOperator& node_;
  bool has_moved_ = false;
};

// Returns whether the plan runs for all rows of an outer query at once.
bool separate_calls_below(duckdb::Binder& binder, duckdb::LogicalOperator& node) {
  using enum duckdb::LogicalOperatorType;
  bool is_correlated = node.type == LOGICAL_DELIM_GET;
  for (Plan& child : node.children) {
    const bool is_subquery = node.type == LOGICAL_DELIM_JOIN && child == node.children[1];
    is_correlated = (separate_calls_below(binder, *child) && !is_subquery) || is_correlated;
  }
  const std::array row_by_row{LOGICAL_PROJECTION, LOGICAL_FILTER, LOGICAL_AGGREGATE_AND_GROUP_BY,
                              LOGICAL_WINDOW,     LOGICAL_UNNEST, LOGICAL_EXPRESSION_GET};
  if (std::ranges::count(row_by_row, node.type) > 0 && CallMover(binder, node).run() &&
      is_correlated) {
    throw duckdb::BinderException(
        "a function that keeps state between rows cannot stand in a subquery that uses columns of "
        "an outer query");
  }
  return is_correlated;
}

bool has_users_stateful_call(const duckdb::Expression& expression) {
  return has_part(expression, [](const duckdb::Expression& part) {
    return is_stateful_call(part) && !scalar_call_of(part)->found->is_built_in;
  });
}

bool has_cross_product(const duckdb::LogicalOperator& node) {
  return node.type == duckdb::LogicalOperatorType::LOGICAL_CROSS_PRODUCT ||
         (node.children.size() == 2 && has_cross_product(*node.children[0]));
}

bool joins_tables(duckdb::Expression& condition) {
  return tables_of(condition).size() > 1 && !condition.IsVolatile();
}

}  // namespace

void run_conditions_before_stateful_calls(duckdb::LogicalOperator& plan) {
  for (Plan& child : plan.children) run_conditions_before_stateful_calls(*child);
  const auto has_any = [&](bool (*test)(const duckdb::Expression&)) {
    return std::ranges::any_of(plan.expressions, [&](const Part& each) { return test(*each); });
  };
  if (plan.type != duckdb::LogicalOperatorType::LOGICAL_FILTER || !has_any(has_stateful_call))
    return;
  bool is_before_calls = !has_any(has_users_stateful_call);
  Plan earlier = duckdb::make_uniq<duckdb::LogicalFilter>();
  for (Part& condition : plan.expressions) {
    is_before_calls = is_before_calls && !has_stateful_call(*condition);
    if (is_before_calls || (has_cross_product(*plan.children[0]) && joins_tables(*condition)))
      earlier->expressions.push_back(std::move(condition));
  }
  if (std::erase(plan.expressions, nullptr) == 0) return;
  earlier->AddChild(std::move(plan.children[0]));
  plan.children[0] = std::move(earlier);
}

void separate_stateful_calls(duckdb::Binder& binder, duckdb::LogicalOperator& plan) {
  separate_calls_below(binder, plan);
}

bool finish_stateful_call(Plan& plan) {
  if (plan->type != duckdb::LogicalOperatorType::LOGICAL_UNNEST) return false;
  const auto* marker = dynamic_cast<duckdb::BoundFunctionExpression*>(plan->expressions[0].get());
  if (marker == nullptr || marker->function.name != in_order_mark) return false;
  plan = duckdb::make_uniq<LogicalInOrder>(plan->Cast<duckdb::LogicalUnnest>());
  return true;
}

}  // namespace udfkit::duck
