#include "dialect/copy_from.hpp"

#include <duckdb/catalog/catalog_entry/copy_function_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/common/type_visitor.hpp>
#include <duckdb/planner/binder.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <duckdb/planner/operator/logical_projection.hpp>

#include "functions/call.hpp"

namespace udfkit::duck {
namespace {

constexpr std::array text_formats{"csv", "json"};

template <std::size_t Format>
void wrap_reader(duckdb::DatabaseInstance& database) {
  auto transaction = duckdb::CatalogTransaction::GetSystemTransaction(database);
  duckdb::CopyFunction& function =
      duckdb::Catalog::GetSystemCatalog(database)
          .GetSchema(transaction, DEFAULT_SCHEMA)
          .GetEntry(transaction, duckdb::CatalogType::COPY_FUNCTION_ENTRY, text_formats[Format])
          ->template Cast<duckdb::CopyFunctionCatalogEntry>()
          .function;
  static const duckdb::copy_from_bind_t own_bind = function.copy_from_bind;
  function.copy_from_bind =
      [](duckdb::ClientContext& context, duckdb::CopyFromFunctionBindInput& input,
         duckdb::vector<std::string>& names, duckdb::vector<duckdb::LogicalType>& types) {
        require_optimizer(context, "COPY ... FROM");
        for (duckdb::LogicalType& type : types) {
          type = duckdb::TypeVisitor::VisitReplace(type, [](const duckdb::LogicalType& part) {
            const bool is_integer =
                part.IsIntegral() && duckdb::GetTypeIdSize(part.InternalType()) <= 8;
            return is_integer ? duckdb::LogicalType::DECIMAL(38, 18) : part;
          });
        }
        return own_bind(context, input, names, types);
      };
}

}  // namespace

void read_integers_as_decimals(duckdb::DatabaseInstance& database) {
  wrap_reader<0>(database);
  wrap_reader<1>(database);
}

void cast_copied_columns(duckdb::Binder& binder, duckdb::LogicalInsert& insert) {
  const duckdb::vector<duckdb::LogicalType> read = insert.expected_types;
  if (insert.children.empty() ||
      insert.children[0]->type != duckdb::LogicalOperatorType::LOGICAL_GET)
    return;
  for (const duckdb::ColumnDefinition& column : insert.table.GetColumns().Physical()) {
    const idx_t place = insert.column_index_map.empty()
                            ? column.Physical().index
                            : insert.column_index_map[column.Physical()];
    if (place != duckdb::DConstants::INVALID_INDEX) insert.expected_types[place] = column.Type();
  }
  if (insert.expected_types == read) return;
  Expressions columns;
  for (const duckdb::ColumnBinding& binding : insert.children[0]->GetColumnBindings()) {
    columns.push_back(duckdb::BoundCastExpression::AddCastToType(
        binder.context,
        duckdb::make_uniq<duckdb::BoundColumnRefExpression>(read[columns.size()], binding),
        insert.expected_types[columns.size()]));
  }
  auto projection =
      duckdb::make_uniq<duckdb::LogicalProjection>(binder.GenerateTableIndex(), std::move(columns));
  projection->AddChild(std::move(insert.children[0]));
  insert.children[0] = std::move(projection);
}

}  // namespace udfkit::duck
