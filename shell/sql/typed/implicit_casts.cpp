#include "shell/sql/typed/implicit_casts.hpp"

#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/common/exception/conversion_exception.hpp>
#include <duckdb/optimizer/optimizer.hpp>
#include <duckdb/planner/binder.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <duckdb/planner/operator/logical_insert.hpp>
#include <duckdb/planner/operator/logical_projection.hpp>
#include <set>

#include "calls/call.hpp"
#include "shell/sql/typed/casts.hpp"
#include "shell/sql/typed/typed_functions.hpp"

namespace udfkit::shell {
namespace {

using duckdb::BoundCastExpression;
using duckdb::idx_t;
using duckdb::LogicalType;
using Id = duckdb::LogicalTypeId;

bool cast_text_exactly(duckdb::Vector& source, duckdb::Vector& result, idx_t count,
                       duckdb::CastParameters& parameters) {
  const LogicalType& target = result.GetType();
  const std::size_t scale = target.id() == Id::DECIMAL ? duckdb::DecimalType::GetScale(target) : 0;
  duckdb::UnifiedVectorFormat format;
  source.ToUnifiedFormat(count, format);
  for (idx_t row = 0; row < count; ++row) {
    const idx_t index = format.sel->get_index(row);
    if (!format.validity.RowIsValid(index)) continue;
    const duckdb::string_t& stored = format.GetData<duckdb::string_t>()[index];
    const std::string_view text(stored.GetData(), stored.GetSize());
    const std::size_t point = text.find('.');
    if (has_duckdb_spelling(text) ||
        (point != std::string_view::npos && text.find_last_not_of("0 ") > point + scale)) {
      throw duckdb::ConversionException(
          "the text '%s' is used as %s, but is not exactly one; cast it, as in cast(x as double)",
          std::string(text), target.ToString());
    }
  }
  return duckdb::VectorOperations::DefaultTryCast(source, result, count, parameters.error_message,
                                                  parameters.strict);
}

// COPY ... FROM reads an integer column as text. This casts it back, and leaves any other INSERT as
// it is.
void cast_copied_columns(duckdb::Binder& binder, duckdb::LogicalInsert& insert) {
  const duckdb::vector<duckdb::LogicalType> read = insert.expected_types;
  if (insert.children.empty() ||
      insert.children[0]->type != duckdb::LogicalOperatorType::LOGICAL_GET)
    return;
  for (const duckdb::ColumnDefinition& column : insert.table.GetColumns().Physical()) {
    const duckdb::idx_t place = insert.column_index_map.empty()
                                    ? column.Physical().index
                                    : insert.column_index_map[column.Physical()];
    if (place != duckdb::DConstants::INVALID_INDEX) insert.expected_types[place] = column.Type();
  }
  if (insert.expected_types == read) return;
  duck::Expressions columns;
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

class ImplicitCasts final : public duckdb::LogicalOperatorVisitor {
 public:
  explicit ImplicitCasts(duckdb::Binder& binder) : binder_(binder) {}

  void VisitOperator(duckdb::LogicalOperator& node) override {
    using Type = duckdb::LogicalOperatorType;
    if (node.type == Type::LOGICAL_INSERT)
      cast_copied_columns(binder_, node.Cast<duckdb::LogicalInsert>());
    if (node.type == Type::LOGICAL_INSERT || node.type == Type::LOGICAL_UPDATE ||
        node.type == Type::LOGICAL_MERGE_INTO) {
      EnumerateExpressions(node, [&](Bound* stored) { convert_as_hive(*stored); });
      for (auto* below = &node; !below->children.empty();) {
        below = below->children[0].get();
        if (below->type != Type::LOGICAL_PROJECTION && below->type != Type::LOGICAL_EXPRESSION_GET)
          break;
        EnumerateExpressions(*below, [&](Bound* stored) { convert_as_hive(*stored); });
      }
    }
    LogicalOperatorVisitor::VisitOperator(node);
  }

 private:
  void convert_as_hive(Bound& stored) {
    auto* cast = dynamic_cast<BoundCastExpression*>(stored.get());
    if (cast == nullptr) return;
    const LogicalType source = cast->source_type();
    if (source.IsNested() ||
        (source.IsNumeric() && !source.IsIntegral() && cast->return_type == LogicalType::VARCHAR)) {
      stored =
          cast_as_hive(binder_.context, std::move(cast->child), cast->return_type, cast->try_cast);
    } else if (cast->return_type.IsIntegral()) {
      stored_casts_.insert(cast);
    }
  }

  Bound VisitReplace(BoundCastExpression& cast, Bound*) override {
    const bool rounds = cast.return_type.IsIntegral() || cast.return_type.id() == Id::DECIMAL;
    if (rounds && !cast.try_cast && !stored_casts_.contains(&cast) &&
        cast.source_type() == LogicalType::VARCHAR)
      cast.bound_cast = cast_text_exactly;
    return nullptr;
  }

  Bound VisitReplace(duckdb::BoundFunctionExpression& call, Bound*) override {
    if (Bound* body = body_of_closure(call)) VisitExpression(body);
    return nullptr;
  }

  duckdb::Binder& binder_;
  std::set<const duckdb::Expression*> stored_casts_;
};

}  // namespace

duckdb::OptimizerExtension make_implicit_cast_rules() {
  duckdb::OptimizerExtension extension;
  extension.pre_optimize_function = [](duckdb::OptimizerExtensionInput& input,
                                       duckdb::unique_ptr<duckdb::LogicalOperator>& plan) {
    ImplicitCasts(input.optimizer.binder).VisitOperator(*plan);
  };
  return extension;
}

}  // namespace udfkit::shell
