#include "shell/sql/typed/typed_functions.hpp"

#include <duckdb/common/vector_operations/vector_operations.hpp>
#include <duckdb/planner/expression/bound_case_expression.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>

#include "shell/sql/typed/binding.hpp"
#include "shell/sql/typed/casts.hpp"
#include "shell/sql/typed/padded_text.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

using duckdb::BoundCastExpression;
using duckdb::ClientContext;
using duckdb::LogicalType;
using Id = duckdb::LogicalTypeId;

bool has_fraction(const LogicalType& type) {
  return type.id() == Id::FLOAT || type.id() == Id::DOUBLE || type.id() == Id::DECIMAL;
}

bool is_read_by_hive(const LogicalType& type) {
  return has_fraction(type) || (Id::BOOLEAN <= type.id() && type.id() <= Id::DATE) ||
         type.id() == Id::TIMESTAMP || type.id() == Id::BLOB;
}

template <bool IsTry>
Bound bind_cast(BindInput& input) {
  return cast_as_hive(input.context, std::move(input.children[0]), input.children[1]->return_type,
                      IsTry);
}

Bound bind_text(BindInput& input) {
  Bound& value = input.children[0];
  if (!has_fraction(value->return_type)) return std::move(value);
  return cast_as_hive(input.context, std::move(value), LogicalType::VARCHAR, false);
}

Bound bind_number(BindInput& input) {
  Bound& value = input.children[0];
  if (!is_text(value->return_type)) return std::move(value);
  return cast_as_hive(input.context, std::move(value), LogicalType::DOUBLE, false);
}

// Hive's sum takes text that is no number for 0, so a sum of only such text is not NULL.
Bound bind_summand(BindInput& input) {
  Bound& text = input.children[0];
  if (!is_text(text->return_type)) return std::move(text);
  const auto operand = [&] { return make_operand_reference(text->return_type); };
  Bound is_null = make_operator(duckdb::ExpressionType::OPERATOR_IS_NULL, LogicalType::BOOLEAN,
                                list_of(operand()));
  Bound fallback = duckdb::make_uniq<duckdb::BoundCaseExpression>(
      std::move(is_null), constant(duckdb::Value(LogicalType::DOUBLE)), constant(0.0));
  Bound number = cast_as_hive(input.context, operand(), LogicalType::DOUBLE, false);
  return make_closure(make_operator(duckdb::ExpressionType::OPERATOR_COALESCE, LogicalType::DOUBLE,
                                    list_of(std::move(number), std::move(fallback))),
                      std::move(text));
}

// DuckDB would narrow the literal instead, and 127Y + 1 would overflow.
Bound bind_beside_int(BindInput& input) {
  Bound number = bind_number(input);
  const Id type = number->return_type.id();
  if (type != Id::TINYINT && type != Id::SMALLINT) return number;
  return BoundCastExpression::AddCastToType(input.context, std::move(number), Id::INTEGER);
}

Bound bind_division(BindInput& input) {
  bool has_decimal = false;
  bool is_exact = true;
  for (Bound& operand : input.children) {
    const LogicalType type = operand->return_type;
    has_decimal = has_decimal || type.id() == Id::DECIMAL;
    is_exact = is_exact && (type.id() == Id::DECIMAL || type.IsIntegral());
    if (type.id() == Id::FLOAT || is_text(type))
      operand = cast_as_hive(input.context, std::move(operand), LogicalType::DOUBLE, false);
  }
  Bound& dividend = input.children[0];
  Bound& divisor = input.children[1];
  if (!has_decimal || !is_exact)
    return call(input.context, "/", std::move(dividend), std::move(divisor));
  return call_hive(input.context, "hive_divide", std::move(dividend), std::move(divisor));
}

Bound bind_shortest(BindInput& input) {
  Bound& expression = input.children[0];
  const auto value = expression->return_type.id() == Id::DECIMAL
                         ? constant_value(input.context, *expression)
                         : std::nullopt;
  if (!value || value->IsNull()) return std::move(expression);
  const std::string text = value->ToString();
  const std::size_t point = std::min(text.find('.'), text.size());
  const auto scale = static_cast<std::uint8_t>(
      std::max(point, text.find_last_not_of('0') + (text == "0" ? 1 : 0)) - point);
  return constant(value->DefaultCastAs(
      LogicalType::DECIMAL(duckdb::DecimalType::GetWidth(value->type()), scale)));
}

Bound bind_narrow(BindInput& input) {
  Bound& value = input.children[0];
  if (value->return_type.id() != Id::HUGEINT) return std::move(value);
  return BoundCastExpression::AddCastToType(input.context, std::move(value), LogicalType::BIGINT);
}

Bound bind_subscript(BindInput& input) {
  ClientContext& context = input.context;
  const LogicalType type = input.children[0]->return_type;
  Bound index = std::move(input.children[1]);
  const char* extractor = type.id() == Id::MAP ? "map_extract_value"
                          : type.IsJSONType()  ? "json_extract"
                                               : "array_extract";
  if (type.id() == Id::LIST || type.id() == Id::ARRAY) {
    // DuckDB counts from 1, has no element 0, and skips a NULL in greatest.
    index = call(context, "+", call(context, "greatest", std::move(index), constant(-1)),
                 constant(duckdb::Value::BIGINT(1)));
  } else if (is_text(type) || (type.id() == Id::STRUCT && index->return_type.IsNumeric())) {
    throw duckdb::BinderException(
        "a number in [] needs an array or a map; use substr for a string, and x.name for a struct");
  }
  return call(context, extractor, std::move(input.children[0]), std::move(index));
}

Bound bind_quotient(BindInput& input) {
  for (Bound& operand : input.children) {
    const LogicalType type = operand->return_type;
    if (!type.IsIntegral() && type.id() != Id::SQLNULL)
      throw duckdb::BinderException("DIV takes integers, not %s; use cast(a / b as bigint)",
                                    type.ToString());
    operand = BoundCastExpression::AddCastToType(input.context, std::move(operand), Id::BIGINT);
  }
  return bind_duckdb_call(input.context, "//", std::move(input.children));
}

// Hive's units are its functions of the same names. Other units and types are DuckDB's.
Bound bind_extract(BindInput& input) {
  constexpr std::string_view hives_units[] = {"year",      "quarter", "month",  "week",  "day",
                                              "dayofweek", "hour",    "minute", "second"};
  const std::string unit =
      loader::to_lower(constant_value(input.context, *input.children[0]).value_or("").ToString());
  const LogicalType type = input.children[1]->return_type;
  const bool is_hives_type = is_text(type) || type.id() == Id::DATE || type.id() == Id::TIMESTAMP ||
                             type.id() == Id::TIMESTAMP_TZ;
  if (!is_hives_type || std::ranges::count(hives_units, unit) == 0)
    return bind_duckdb_call(input.context, "date_part", std::move(input.children));
  return call_hive(input.context, unit == "week" ? "weekofyear" : unit,
                   std::move(input.children[1]));
}

Bound bind_length(BindInput& input) {
  const bool is_binary = input.children[0]->return_type.id() == Id::BLOB;
  return bind_duckdb_call(input.context, is_binary ? "octet_length" : "length",
                          std::move(input.children));
}

void make_rows(duckdb::DataChunk& input, duckdb::ExpressionState&, duckdb::Vector& result) {
  auto& fields = duckdb::StructVector::GetEntries(result);
  for (std::size_t index = 0; index < fields.size(); ++index)
    duckdb::VectorOperations::Copy(input.data[index], *fields[index], input.size(), 0, 0);
  for (duckdb::idx_t row = 0; row < input.size(); ++row) {
    if (std::ranges::any_of(
            fields, [&](const auto& field) { return duckdb::FlatVector::IsNull(*field, row); }))
      duckdb::FlatVector::SetNull(result, row, true);
  }
  if (input.AllConstant()) result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
}

duckdb::ScalarFunction make_row_function() {
  duckdb::ScalarFunction function("udfkit_row", {LogicalType::ANY}, Id::STRUCT, make_rows);
  function.varargs = LogicalType::ANY;
  function.bind = [](ClientContext&, duckdb::ScalarFunction& own,
                     duck::Expressions& arguments) -> duckdb::unique_ptr<duckdb::FunctionData> {
    duckdb::child_list_t<LogicalType> fields;
    for (const Bound& argument : arguments) {
      if (argument->HasParameter()) throw duckdb::ParameterNotResolvedException();
      fields.emplace_back("", argument->return_type);
    }
    own.return_type = LogicalType::STRUCT(std::move(fields));
    return nullptr;
  };
  return function;
}

// Since 1970 began in UTC, an integer counts milliseconds, and any other number seconds.
Bound number_as_timestamp(ClientContext& context, Bound number) {
  if (has_fraction(number->return_type)) return call(context, "to_timestamp", std::move(number));
  Bound milliseconds = BoundCastExpression::AddCastToType(context, std::move(number), Id::BIGINT);
  return call(context, "make_timestamptz",
              call(context, "*", std::move(milliseconds), constant(1000)));
}

}  // namespace

Bound cast_as_hive(ClientContext& context, Bound value, const LogicalType& target, bool is_try) {
  if (target.id() == Id::BLOB) value = padded(std::move(value));
  const LogicalType source = value->return_type;
  const bool goes_through_text = is_text(source) ? is_read_by_hive(target)
                                 : target == LogicalType::VARCHAR
                                     ? has_fraction(source) || source.id() == Id::BOOLEAN
                                     : target.id() == Id::DECIMAL && source.IsFloating();
  if (goes_through_text) {
    Bound cast = call_hive(context, "hive_cast", std::move(value), constant(duckdb::Value(target)));
    return target.id() == Id::BOOLEAN ? std::move(cast) : never_failing(std::move(cast));
  }
  if (source.id() == Id::TIMESTAMP_TZ && target == LogicalType::VARCHAR)
    value = BoundCastExpression::AddCastToType(context, std::move(value), LogicalType::TIMESTAMP);
  if (source.id() == Id::BLOB && target == LogicalType::VARCHAR)
    return call(context, "decode", std::move(value));
  if (source.IsNumeric() && target.id() == Id::TIMESTAMP)
    value = number_as_timestamp(context, std::move(value));
  if ((source.id() == Id::TIMESTAMP || source.id() == Id::TIMESTAMP_TZ) &&
      (target.IsNumeric() || target.id() == Id::BOOLEAN)) {
    value = call(context, "epoch",
                 BoundCastExpression::AddCastToType(context, std::move(value), Id::TIMESTAMP_TZ));
    if (target.IsIntegral()) value = call(context, "floor", std::move(value));
  }
  if (has_fraction(source) && target.IsIntegral()) value = call(context, "trunc", std::move(value));
  if (source.IsNested() && target.IsNested() && source != target) {
    return duckdb::make_uniq<BoundCastExpression>(std::move(value), target,
                                                  nested_cast(context, source, target), is_try);
  }
  // A number that is too large for a decimal is NULL.
  return BoundCastExpression::AddCastToType(
      context, std::move(value), target,
      is_try || (target.id() == Id::DECIMAL && source.IsNumeric()));
}

std::vector<duckdb::ScalarFunction> make_typed_functions() {
  return {make_typed_function("udfkit_cast", 2, bind_cast<false>),
          make_typed_function("udfkit_try_cast", 2, bind_cast<true>),
          make_typed_function("udfkit_text", 1, bind_text),
          make_typed_function("udfkit_number", 1, bind_number),
          make_typed_function("udfkit_beside_int", 1, bind_beside_int),
          make_typed_function("udfkit_summand", 1, bind_summand),
          make_typed_function("udfkit_divide", 2, bind_division),
          make_typed_function("udfkit_shortest", 1, bind_shortest),
          make_typed_function("udfkit_narrow", 1, bind_narrow),
          make_typed_function("udfkit_subscript", 2, bind_subscript),
          make_typed_function("udfkit_quotient", 2, bind_quotient),
          make_typed_function("udfkit_extract", 2, bind_extract),
          make_typed_function("udfkit_length", 1, bind_length),
          make_row_function()};
}

}  // namespace udfkit::shell
