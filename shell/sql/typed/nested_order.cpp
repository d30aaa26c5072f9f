#include "shell/sql/typed/nested_order.hpp"

#include <duckdb/common/type_visitor.hpp>
#include <duckdb/common/vector_operations/vector_operations.hpp>
#include <duckdb/planner/expression/list.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>
#include <duckdb/planner/operator/logical_order.hpp>

#include "shell/sql/typed/binding.hpp"

namespace udfkit::shell {
namespace {

using duckdb::FlatVector;
using duckdb::ListVector;
using duckdb::LogicalType;
using duckdb::StructVector;
using Id = duckdb::LogicalTypeId;

bool has_members(const LogicalType& type) {
  return type.id() == Id::STRUCT || type.id() == Id::LIST;
}

// A key is the value with a flag before each field and element, which is false for NULL.
LogicalType key_type_of(const LogicalType& type) {
  const auto flagged = [](const LogicalType& member) {
    return LogicalType::STRUCT({{"is_present", Id::BOOLEAN}, {"value", key_type_of(member)}});
  };
  if (!has_members(type)) return type;
  if (type.id() == Id::LIST)
    return LogicalType::LIST(flagged(duckdb::ListType::GetChildType(type)));
  auto fields = duckdb::StructType::GetChildTypes(type);
  for (auto& field : fields) field.second = flagged(field.second);
  return LogicalType::STRUCT(std::move(fields));
}

void write_keys(duckdb::Vector& values, duckdb::Vector& keys, duckdb::idx_t count);

void write_flagged(duckdb::Vector& members, duckdb::Vector& pairs, duckdb::idx_t count) {
  auto& halves = StructVector::GetEntries(pairs);
  duckdb::VectorOperations::IsNotNull(members, *halves[0], count);
  halves[0]->Flatten(count);
  write_keys(members, *halves[1], count);
}

void write_keys(duckdb::Vector& values, duckdb::Vector& keys, duckdb::idx_t count) {
  if (!has_members(values.GetType()))
    return duckdb::VectorOperations::Copy(values, keys, count, 0, 0);
  values.Flatten(count);
  if (values.GetType().id() == Id::LIST) {
    const duckdb::idx_t size = ListVector::GetListSize(values);
    std::copy_n(ListVector::GetData(values), count, ListVector::GetData(keys));
    ListVector::Reserve(keys, size);
    write_flagged(ListVector::GetEntry(values), ListVector::GetEntry(keys), size);
    ListVector::SetListSize(keys, size);
  } else {
    auto& fields = StructVector::GetEntries(values);
    for (std::size_t index = 0; index < fields.size(); ++index)
      write_flagged(*fields[index], *StructVector::GetEntries(keys)[index], count);
  }
  for (duckdb::idx_t row = 0; row < count; ++row) {
    if (FlatVector::IsNull(values, row)) FlatVector::SetNull(keys, row, true);
  }
}

void write_key_column(duckdb::DataChunk& input, duckdb::ExpressionState&, duckdb::Vector& result) {
  const bool is_constant = input.AllConstant();
  write_keys(input.data[0], result, input.size());
  if (is_constant) result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
}

// DuckDB orders the keys as Hive orders the values.
Bound order_key_of(Bound value) {
  if (!has_members(value->return_type)) return value;
  const LogicalType type = key_type_of(value->return_type);
  duckdb::ScalarFunction function("order_key", {value->return_type}, type, write_key_column);
  duck::forbid_serialization(function);
  return duckdb::make_uniq<duckdb::BoundFunctionExpression>(type, std::move(function),
                                                            list_of(std::move(value)), nullptr);
}

Bound bind_sorted(BindInput& input) {
  Bound& array = input.children[0];
  const LogicalType type = array->return_type;
  if (duckdb::TypeVisitor::Contains(type, Id::MAP)) {
    throw duckdb::BinderException(
        "sort_array cannot sort maps, whose order in Hive is that of Java's hash codes");
  }
  if (type.id() != Id::LIST || !has_members(duckdb::ListType::GetChildType(type)))
    return call(input.context, "list_sort", std::move(array), constant("ASC"),
                constant("NULLS FIRST"));
  Bound places = call(input.context, "list_grade_up", order_key_of(make_operand_reference(type)));
  return make_closure(
      call(input.context, "list_select", make_operand_reference(type), std::move(places)),
      std::move(array));
}

Bound bind_keyed(BindInput& input) {
  Bound& value = input.children[0];
  const LogicalType type = value->return_type;
  if (!has_members(type)) return std::move(value);
  return make_closure(call(input.context, "udfkit_row", order_key_of(make_operand_reference(type)),
                           make_operand_reference(type)),
                      std::move(value));
}

Bound bind_unkeyed(BindInput& input) {
  Bound& pair = input.children[0];
  if (pair->return_type.id() != Id::STRUCT) return std::move(pair);
  return call(input.context, "struct_extract", std::move(pair), constant(2));
}

class NestedOrder final : public duckdb::LogicalOperatorVisitor {
 public:
  void VisitOperator(duckdb::LogicalOperator& node) override {
    if (auto* order = dynamic_cast<duckdb::LogicalOrder*>(&node)) use_keys(order->orders);
    LogicalOperatorVisitor::VisitOperator(node);
  }

 private:
  static void use_keys(duckdb::vector<duckdb::BoundOrderByNode>& orders) {
    for (duckdb::BoundOrderByNode& order : orders)
      order.expression = order_key_of(std::move(order.expression));
  }

  Bound VisitReplace(duckdb::BoundAggregateExpression& call, Bound*) override {
    if (call.order_bys) use_keys(call.order_bys->orders);
    return nullptr;
  }

  Bound VisitReplace(duckdb::BoundWindowExpression& call, Bound*) override {
    use_keys(call.orders);
    return nullptr;
  }
};

}  // namespace

std::vector<duckdb::ScalarFunction> make_nested_order_functions() {
  return {make_typed_function("udfkit_sorted", 1, bind_sorted),
          make_typed_function("udfkit_keyed", 1, bind_keyed),
          make_typed_function("udfkit_unkeyed", 1, bind_unkeyed)};
}

duckdb::OptimizerExtension make_nested_order_rules() {
  duckdb::OptimizerExtension extension;
  extension.pre_optimize_function = [](duckdb::OptimizerExtensionInput&,
                                       duckdb::unique_ptr<duckdb::LogicalOperator>& plan) {
    NestedOrder().VisitOperator(*plan);
  };
  return extension;
}

}  // namespace udfkit::shell
