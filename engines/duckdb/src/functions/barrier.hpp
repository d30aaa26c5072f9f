// A barrier is a LIMIT without a number. The optimizer pushes no filter through it, and drops
// nothing above it for having no input. It is taken out again before the plan runs.
#pragma once

#include <duckdb/planner/operator/logical_limit.hpp>

namespace udfkit::duck {

using Plan = duckdb::unique_ptr<duckdb::LogicalOperator>;

inline Plan behind_barrier(Plan plan) {
  auto barrier =
      duckdb::make_uniq<duckdb::LogicalLimit>(duckdb::BoundLimitNode(), duckdb::BoundLimitNode());
  barrier->AddChild(std::move(plan));
  return barrier;
}

inline bool is_barrier(const duckdb::LogicalOperator& node) {
  const auto* limit = dynamic_cast<const duckdb::LogicalLimit*>(&node);
  return limit != nullptr && limit->limit_val.Type() == duckdb::LimitNodeType::UNSET &&
         limit->offset_val.Type() == duckdb::LimitNodeType::UNSET;
}

}  // namespace udfkit::duck
