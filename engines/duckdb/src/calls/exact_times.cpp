#include "calls/exact_times.hpp"

#include <duckdb/common/type_visitor.hpp>
#include <duckdb/common/types/timestamp.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>

#include "calls/call.hpp"

namespace udfkit::duck {
namespace {

std::optional<duckdb::timestamp_ns_t> finer_time_in(
    const duckdb::RecursiveUnifiedVectorFormat& column, idx_t row) {
  const duckdb::LogicalType& type = column.logical_type;
  const idx_t index = column.unified.sel->get_index(row);
  if (!column.unified.validity.RowIsValid(index)) return std::nullopt;
  if (type.id() == duckdb::LogicalTypeId::TIMESTAMP_NS) {
    const auto time = reinterpret_cast<const duckdb::timestamp_ns_t*>(column.unified.data)[index];
    if (duckdb::Timestamp::IsFinite(time) && time.value % 1000 != 0) return time;
  }
  duckdb::list_entry_t parts(row, 1);
  if (type.InternalType() == duckdb::PhysicalType::LIST) {
    parts = reinterpret_cast<const duckdb::list_entry_t*>(column.unified.data)[index];
  } else if (type.InternalType() == duckdb::PhysicalType::ARRAY) {
    parts = {index * duckdb::ArrayType::GetSize(type), duckdb::ArrayType::GetSize(type)};
  }
  for (const duckdb::RecursiveUnifiedVectorFormat& child : column.children) {
    for (idx_t part = 0; part < parts.length; ++part) {
      if (const auto time = finer_time_in(child, parts.offset + part)) return time;
    }
  }
  return std::nullopt;
}

}  // namespace

duckdb::unique_ptr<duckdb::Expression> with_whole_microseconds(
    duckdb::unique_ptr<duckdb::Expression> argument, const std::string& function_name) {
  const duckdb::LogicalType type = argument->return_type;
  if (!duckdb::TypeVisitor::Contains(type, duckdb::LogicalTypeId::TIMESTAMP_NS)) return argument;
  const auto check = [function_name](duckdb::DataChunk& input, duckdb::ExpressionState&,
                                     duckdb::Vector& result) {
    duckdb::RecursiveUnifiedVectorFormat column;
    duckdb::Vector::RecursiveToUnifiedFormat(input.data[0], input.size(), column);
    for (idx_t row = 0; row < input.size(); ++row) {
      if (const auto time = finer_time_in(column, row)) {
        throw duckdb::InvalidInputException(
            "%s: the timestamp %s would lose its nanoseconds; cast it to timestamp if that is "
            "meant",
            function_name, duckdb::Value::TIMESTAMPNS(*time).ToString());
      }
    }
    result.Reference(input.data[0]);
  };
  duckdb::ScalarFunction function("whole_microseconds", {type}, type, check);
  function.errors = duckdb::FunctionErrors::CAN_THROW_RUNTIME_ERROR;
  forbid_serialization(function);
  Expressions arguments;
  arguments.push_back(std::move(argument));
  return duckdb::make_uniq<duckdb::BoundFunctionExpression>(type, std::move(function),
                                                            std::move(arguments), nullptr);
}

}  // namespace udfkit::duck
