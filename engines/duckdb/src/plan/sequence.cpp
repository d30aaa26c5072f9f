#include <duckdb/common/types/column/column_data_collection.hpp>
#include <duckdb/execution/physical_operator.hpp>

#include "plan/operators.hpp"

namespace udfkit::duck {
namespace {

using duckdb::DataChunk;
using duckdb::ExecutionContext;
using duckdb::PhysicalOperator;

// An operator is not parallel unless it says so, and one such makes its whole pipeline serial.
class Serial : public PhysicalOperator {
 public:
  Serial(duckdb::PhysicalPlan& plan, PhysicalOperator& input)
      : PhysicalOperator(plan, duckdb::PhysicalOperatorType::EXTENSION, input.types,
                         input.estimated_cardinality) {
    children.push_back(input);
  }

  std::string GetName() const override { return "IN_ORDER"; }

  duckdb::OperatorResultType Execute(ExecutionContext&, DataChunk& input, DataChunk& output,
                                     duckdb::GlobalOperatorState&,
                                     duckdb::OperatorState&) const override {
    output.Reference(input);
    return duckdb::OperatorResultType::NEED_MORE_INPUT;
  }
};

// Joins the several pipelines of a UNION ALL or a join into one. DuckDB spills it to disk if need
// be.
class Spool final : public Serial {
  struct Rows final : duckdb::GlobalSinkState {
    Rows(duckdb::ClientContext& context, const duckdb::vector<duckdb::LogicalType>& types)
        : collection(context, types) {}
    duckdb::ColumnDataCollection collection;
  };

  struct Scan final : duckdb::GlobalSourceState {
    std::optional<duckdb::ColumnDataScanState> position;
  };

 public:
  using Serial::Serial;

  bool IsSink() const override { return true; }
  bool IsSource() const override { return true; }
  bool SinkOrderDependent() const override { return true; }

  duckdb::unique_ptr<duckdb::GlobalSinkState> GetGlobalSinkState(
      duckdb::ClientContext& context) const override {
    return duckdb::make_uniq<Rows>(context, types);
  }
  duckdb::unique_ptr<duckdb::GlobalSourceState> GetGlobalSourceState(
      duckdb::ClientContext&) const override {
    return duckdb::make_uniq<Scan>();
  }

  duckdb::SinkResultType Sink(ExecutionContext&, DataChunk& chunk,
                              duckdb::OperatorSinkInput& input) const override {
    input.global_state.Cast<Rows>().collection.Append(chunk);
    return duckdb::SinkResultType::NEED_MORE_INPUT;
  }

  duckdb::SourceResultType GetData(ExecutionContext&, DataChunk& chunk,
                                   duckdb::OperatorSourceInput& input) const override {
    const duckdb::ColumnDataCollection& rows = sink_state->Cast<Rows>().collection;
    auto& position = input.global_state.Cast<Scan>().position;
    if (!position) rows.InitializeScan(position.emplace());
    return rows.Scan(*position, chunk) ? duckdb::SourceResultType::HAVE_MORE_OUTPUT
                                       : duckdb::SourceResultType::FINISHED;
  }
};

// Only what is known to be so. A join may have several pipelines, or end one early as a LIMIT does,
// and DuckDB then closes no operator after it.
bool is_one_whole_pipeline(const PhysicalOperator& node) {
  using enum duckdb::PhysicalOperatorType;
  const std::array sources{TABLE_SCAN, DUMMY_SCAN,    COLUMN_DATA_SCAN,    ORDER_BY,
                           TOP_N,      HASH_GROUP_BY, UNGROUPED_AGGREGATE, WINDOW};
  if (dynamic_cast<const Spool*>(&node) != nullptr) return true;
  if (std::ranges::count(sources, node.type) > 0) return true;
  const std::array passing_rows_on{PROJECTION, FILTER, UNNEST, EXTENSION};
  return std::ranges::count(passing_rows_on, node.type) > 0 &&
         is_one_whole_pipeline(node.children[0]);
}

}  // namespace

PhysicalOperator& plan_sequence(duckdb::PhysicalPlanGenerator& planner, PhysicalOperator& input) {
  return is_one_whole_pipeline(input) ? planner.Make<Serial>(input) : planner.Make<Spool>(input);
}

}  // namespace udfkit::duck
