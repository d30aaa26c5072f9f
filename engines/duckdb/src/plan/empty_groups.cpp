// DuckDB runs a correlated subquery for all outer rows at once: it groups by the outer values, and
// joins the groups back to them. An outer row with no group then gets NULL for each aggregate.
#include <duckdb/function/aggregate/distributive_functions.hpp>
#include <duckdb/planner/column_binding_map.hpp>
#include <duckdb/planner/expression/bound_aggregate_expression.hpp>
#include <duckdb/planner/expression/bound_case_expression.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_operator_expression.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>
#include <duckdb/planner/operator/logical_aggregate.hpp>
#include <duckdb/planner/operator/logical_comparison_join.hpp>

#include "calls/aggregate.hpp"
#include "plan/operators.hpp"

namespace udfkit::duck {
namespace {

class EmptyGroupFiller final : public duckdb::LogicalOperatorVisitor {
 public:
  void VisitOperator(duckdb::LogicalOperator& node) override {
    using Type = duckdb::LogicalOperatorType;
    VisitOperatorChildren(node);
    if (!answers_.empty()) VisitOperatorExpressions(node);
    if (node.type == Type::LOGICAL_COMPARISON_JOIN &&
        node.children[0]->type == Type::LOGICAL_DELIM_GET &&
        node.children[1]->type == Type::LOGICAL_AGGREGATE_AND_GROUP_BY)
      note_answers(node.Cast<duckdb::LogicalComparisonJoin>());
  }

 private:
  struct Answer {
    duckdb::Value for_no_rows;
    duckdb::ColumnBinding row_count;  // NULL where there is no group.
  };

  void note_answers(duckdb::LogicalComparisonJoin& join) {
    auto& groups = join.children[1]->Cast<duckdb::LogicalAggregate>();
    const duckdb::ColumnBinding row_count(groups.aggregate_index, groups.expressions.size());
    const std::size_t known = answers_.size();
    for (idx_t index = 0; index < row_count.column_index; ++index) {
      if (duckdb::Value value = answer_for_no_rows(*groups.expressions[index]); !value.IsNull())
        answers_[{groups.aggregate_index, index}] = {std::move(value), row_count};
    }
    if (answers_.size() == known) return;
    join.join_type = duckdb::JoinType::LEFT;
    groups.expressions.push_back(duckdb::make_uniq<duckdb::BoundAggregateExpression>(
        duckdb::CountStarFun::GetFunction(), Expressions(), nullptr, nullptr,
        duckdb::AggregateType::NON_DISTINCT));
  }

  duckdb::unique_ptr<duckdb::Expression> VisitReplace(
      duckdb::BoundColumnRefExpression& column,
      duckdb::unique_ptr<duckdb::Expression>* owner) override {
    const auto answer = answers_.find(column.binding);
    if (answer == answers_.end()) return nullptr;
    auto has_no_rows = duckdb::make_uniq<duckdb::BoundOperatorExpression>(
        duckdb::ExpressionType::OPERATOR_IS_NULL, duckdb::LogicalType::BOOLEAN);
    has_no_rows->children.push_back(duckdb::make_uniq<duckdb::BoundColumnRefExpression>(
        duckdb::LogicalType::BIGINT, answer->second.row_count));
    return duckdb::make_uniq<duckdb::BoundCaseExpression>(
        std::move(has_no_rows),
        duckdb::make_uniq<duckdb::BoundConstantExpression>(answer->second.for_no_rows),
        std::move(*owner));
  }

  duckdb::column_binding_map_t<Answer> answers_;
};

}  // namespace

void fill_empty_groups(duckdb::LogicalOperator& plan) { EmptyGroupFiller().VisitOperator(plan); }

}  // namespace udfkit::duck
