#include "plan/sorted_rows.hpp"

#include <duckdb/planner/binder.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_window_expression.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>
#include <duckdb/planner/operator/list.hpp>
#include <set>

#include "calls/aggregate.hpp"
#include "calls/scalar.hpp"
#include "calls/table.hpp"

namespace udfkit::duck {
namespace {

using Operator = duckdb::LogicalOperatorType;

duckdb::unique_ptr<duckdb::Expression> number_at(duckdb::ColumnBinding binding) {
  return duckdb::make_uniq<duckdb::BoundColumnRefExpression>(duckdb::LogicalType::BIGINT, binding);
}

bool sees_order(duckdb::LogicalOperator& node) {
  const TableCall* call = table_call_of(node);
  bool is_seen = call != nullptr && call->is_sequential();
  duckdb::LogicalOperatorVisitor::EnumerateExpressions(node, [&](auto* root) {
    is_seen = is_seen || follows_order_of_rows(**root) || has_stateful_call(**root);
  });
  return is_seen && node.children.size() == 1;
}

class OrderKeeper {
 public:
  explicit OrderKeeper(duckdb::Binder& binder) : binder_(binder) {}

  void visit(duckdb::LogicalOperator& node) {
    const auto* common = dynamic_cast<duckdb::LogicalMaterializedCTE*>(&node);
    if (common != nullptr && is_sorted(*node.children[0]))
      sorted_tables_.insert(common->table_index);
    for (Plan& child : node.children) visit(*child);
    if (!sees_order(node)) return;
    Plan* input = node.children.data();
    while (is_barrier(**input)) input = (*input)->children.data();
    const std::optional<duckdb::ColumnBinding> place = number_sorted_rows(*input, false);
    if (!place) return;
    duckdb::vector<duckdb::BoundOrderByNode> orders;
    // The second number keeps the order among the rows that came from one.
    for (const duckdb::ColumnBinding& key : {*place, number_rows(*input)})
      orders.emplace_back(duckdb::OrderType::ASCENDING, duckdb::OrderByNullType::NULLS_LAST,
                          number_at(key));
    Plan sorted = duckdb::make_uniq<duckdb::LogicalOrder>(std::move(orders));
    sorted->AddChild(std::move(*input));
    *input = std::move(sorted);
  }

 private:
  static bool keeps_order(const duckdb::LogicalOperator& node) {
    return node.type == Operator::LOGICAL_PROJECTION || node.type == Operator::LOGICAL_FILTER ||
           node.type == Operator::LOGICAL_LIMIT || node.type == Operator::LOGICAL_UNNEST ||
           is_barrier(node);
  }

  bool is_sorted(const duckdb::LogicalOperator& node) const {
    if (const auto* common = dynamic_cast<const duckdb::LogicalCTERef*>(&node))
      return sorted_tables_.contains(common->cte_index);
    return node.type == Operator::LOGICAL_ORDER_BY ||
           (keeps_order(node) && is_sorted(*node.children[0]));
  }

  // How many of the node's inputs, from the first on, have their columns passed on.
  static std::size_t visible_inputs(const duckdb::LogicalOperator& node) {
    using enum duckdb::JoinType;
    if (keeps_order(node) || node.type == Operator::LOGICAL_WINDOW) return 1;
    if (node.type == Operator::LOGICAL_CROSS_PRODUCT) return 2;
    const auto* join = dynamic_cast<const duckdb::LogicalJoin*>(&node);
    if (join == nullptr || join->join_type == RIGHT_SEMI || join->join_type == RIGHT_ANTI) return 0;
    const bool has_both = join->join_type == INNER || join->join_type == RIGHT;
    return has_both && node.type != Operator::LOGICAL_DELIM_JOIN ? 2 : 1;
  }

  // Returns the column in which the plan now gives each row's place among the sorted ones.
  std::optional<duckdb::ColumnBinding> number_sorted_rows(Plan& plan, bool is_shuffled_later) {
    if (is_shuffled_later && is_sorted(*plan)) return number_rows(plan);
    std::optional<duckdb::ColumnBinding> place;
    for (std::size_t input = 0; input < visible_inputs(*plan) && !place; ++input)
      place = number_sorted_rows(plan->children[input], is_shuffled_later || !keeps_order(*plan));
    auto* projection = dynamic_cast<duckdb::LogicalProjection*>(plan.get());
    if (!place || projection == nullptr) return place;
    projection->expressions.push_back(number_at(*place));
    return duckdb::ColumnBinding(projection->table_index, projection->expressions.size() - 1);
  }

  duckdb::ColumnBinding number_rows(Plan& plan) {
    auto number = duckdb::make_uniq<duckdb::BoundWindowExpression>(
        duckdb::ExpressionType::WINDOW_ROW_NUMBER, duckdb::LogicalType::BIGINT, nullptr, nullptr);
    number->start = duckdb::WindowBoundary::UNBOUNDED_PRECEDING;
    number->end = duckdb::WindowBoundary::CURRENT_ROW_ROWS;
    const idx_t table_index = binder_.GenerateTableIndex();
    Plan window = duckdb::make_uniq<duckdb::LogicalWindow>(table_index);
    window->expressions.push_back(std::move(number));
    window->AddChild(std::move(plan));
    plan = std::move(window);
    return {table_index, 0};
  }

  duckdb::Binder& binder_;
  std::set<idx_t> sorted_tables_;
};

}  // namespace

void restore_sorted_order(duckdb::Binder& binder, duckdb::LogicalOperator& plan) {
  OrderKeeper(binder).visit(plan);
}

}  // namespace udfkit::duck
