// A barrier is a LIMIT without a number. The optimizer pushes no filter through it, and drops
// nothing above it for having no input. It is taken out again before the plan runs.
#pragma once

#include <duckdb/planner/operator/logical_dummy_scan.hpp>
#include <duckdb/planner/operator/logical_limit.hpp>
#include <duckdb/planner/operator/logical_positional_join.hpp>

namespace udfkit::duck {

using Plan = duckdb::unique_ptr<duckdb::LogicalOperator>;

inline Plan behind_barrier(Plan plan) {
  auto barrier =
      duckdb::make_uniq<duckdb::LogicalLimit>(duckdb::BoundLimitNode(), duckdb::BoundLimitNode());
  barrier->AddChild(std::move(plan));
  return barrier;
}

// A second kind, a positional join with nothing, also makes DuckDB forget which columns have no
// NULL.
inline Plan behind_nullable_barrier(Plan plan, duckdb::idx_t unused_table_index) {
  struct NoColumns final : duckdb::LogicalDummyScan {
    using LogicalDummyScan::LogicalDummyScan;
    duckdb::vector<duckdb::ColumnBinding> GetColumnBindings() override { return {}; }
    void ResolveTypes() override {}
  };
  return duckdb::make_uniq<duckdb::LogicalPositionalJoin>(
      behind_barrier(std::move(plan)), duckdb::make_uniq<NoColumns>(unused_table_index));
}

inline bool is_barrier(const duckdb::LogicalOperator& node) {
  using Type = duckdb::LogicalOperatorType;
  if (node.type == Type::LOGICAL_POSITIONAL_JOIN)
    return node.children[1]->type == Type::LOGICAL_DUMMY_SCAN;
  const auto* limit = dynamic_cast<const duckdb::LogicalLimit*>(&node);
  return limit != nullptr && limit->limit_val.Type() == duckdb::LimitNodeType::UNSET &&
         limit->offset_val.Type() == duckdb::LimitNodeType::UNSET;
}

}  // namespace udfkit::duck
