#pragma once

#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/operator/logical_extension_operator.hpp>
#include <duckdb/planner/operator/logical_unnest.hpp>

namespace udfkit::duck {

// Takes the place of an UNNEST of markers. It gives the input's columns and then one for each
// marker, and its expressions are the first marker's arguments.
class LogicalAddedColumns : public duckdb::LogicalExtensionOperator {
 public:
  explicit LogicalAddedColumns(duckdb::LogicalUnnest& unnest) : table_index_(unnest.unnest_index) {
    for (const auto& marker : unnest.expressions) own_types_.push_back(marker->return_type);
    expressions =
        std::move(unnest.expressions[0]->Cast<duckdb::BoundFunctionExpression>().children);
    children = std::move(unnest.children);
    SetEstimatedCardinality(unnest.estimated_cardinality);
  }

  bool SupportSerialization() const override { return false; }

  duckdb::vector<duckdb::idx_t> GetTableIndex() const override { return {table_index_}; }

  duckdb::vector<duckdb::ColumnBinding> GetColumnBindings() override {
    auto bindings = children[0]->GetColumnBindings();
    for (duckdb::idx_t column = 0; column < own_types_.size(); ++column)
      bindings.emplace_back(table_index_, column);
    return bindings;
  }

 private:
  void ResolveTypes() override {
    types = children[0]->types;
    types.insert(types.end(), own_types_.begin(), own_types_.end());
  }

  duckdb::idx_t table_index_;
  duckdb::vector<duckdb::LogicalType> own_types_;
};

}  // namespace udfkit::duck
