#include "shell/sql/typed/text_conversions.hpp"

#include <duckdb/planner/expression/bound_cast_expression.hpp>

#include "shell/sql/typed/padded_text.hpp"
#include "shell/sql/typed/typed_functions.hpp"

namespace udfkit::shell {
namespace {

using duckdb::ClientContext;
using duckdb::LogicalType;
using duckdb::Value;
using Id = duckdb::LogicalTypeId;

// No two numbers of this many digits are the same double.
constexpr int digits_of_a_double = 15;

bool is_long_integer(const LogicalType& type) {
  return type.IsIntegral() && duckdb::GetTypeIdSize(type.InternalType()) >= sizeof(std::int64_t);
}

bool is_long_decimal(const LogicalType& type) {
  return type.id() == Id::DECIMAL && duckdb::DecimalType::GetWidth(type) > digits_of_a_double;
}

// The same value in another type, if that has it.
std::optional<Value> exactly_as(const Value& value, const LogicalType& type) {
  Value converted = value;
  if (!converted.DefaultTryCastAs(type)) return std::nullopt;
  if (Value back = converted;
      !back.DefaultTryCastAs(value.type()) || !Value::NotDistinctFrom(back, value))
    return std::nullopt;
  return converted;
}

// Long ids would collide as doubles, so a bigint is compared exactly.
bool needs_all_digits(ClientContext& context, const duckdb::Expression& number) {
  if (!is_long_integer(number.return_type)) return false;
  const auto value = constant_value(context, number);
  return !value || !exactly_as(*value, LogicalType::DECIMAL(digits_of_a_double, 0));
}

void read_as_number(ClientContext& context, Bound& text, Bound& number) {
  const LogicalType type = number->return_type;
  if (needs_all_digits(context, *number)) {
    text = never_failing(call_hive(context, "hive_comparable", std::move(text)));
  } else {
    text = cast_as_hive(context, std::move(text), LogicalType::DOUBLE, false);
  }
  if (is_long_decimal(type)) {
    // DuckDB's cast of these may miss the nearest double.
    number =
        call_hive(context, "hive_cast", std::move(number), constant(Value(LogicalType::DOUBLE)));
  } else if (const auto value = constant_value(context, *text)) {
    if (const auto narrowed = exactly_as(*value, type)) text = constant(*narrowed);
  }
  number =
      duckdb::BoundCastExpression::AddCastToType(context, std::move(number), text->return_type);
}

void refuse_boolean(const LogicalType& type) {
  if (type.id() != Id::BOOLEAN) return;
  throw duckdb::BinderException(
      "to Hive, a boolean never equals the text 'true' or 'false'; write it without quotes, or "
      "cast the text");
}

Bound read_as_moment(ClientContext& context, Bound text, const LogicalType& type) {
  return never_failing(
      call_hive(context, "hive_comparable", std::move(text), constant(Value(type))));
}

void read_text_beside(ClientContext& context, Bound& text, Bound& other) {
  const LogicalType type = other->return_type;
  refuse_boolean(type);
  if (type.IsNumeric()) {
    read_as_number(context, text, other);
  } else if (type.id() == Id::DATE || type.id() == Id::TIMESTAMP) {
    text = read_as_moment(context, std::move(text), type);
  } else if (type.id() == Id::TIMESTAMP_TZ && !text->IsFoldable()) {
    // A constant is left to DuckDB, since it may name a zone.
    text = read_as_moment(context, std::move(text), LogicalType::TIMESTAMP);
  }
}

// Gives the list the type of its operand, if each item is the very text of such a value.
bool narrow_list(ClientContext& context, duck::Expressions& operands) {
  const LogicalType type = operands[0]->return_type;
  if (!type.IsIntegral() && type.id() != Id::DATE) return false;
  duck::Expressions narrowed;
  for (const Bound& item : std::span(operands).subspan(1)) {
    const auto text = is_text(item->return_type) ? constant_value(context, *item) : std::nullopt;
    const auto value = text ? exactly_as(*text, type) : std::nullopt;
    if (!value) return false;
    narrowed.push_back(constant(*value));
  }
  std::ranges::move(narrowed, operands.begin() + 1);
  return true;
}

}  // namespace

void convert_compared_text(ClientContext& context, Bound& left, Bound& right) {
  if (is_text(left->return_type)) read_text_beside(context, left, right);
  if (is_text(right->return_type)) read_text_beside(context, right, left);
}

bool fit_literal_to_column(ClientContext& context, Bound& literal,
                           const duckdb::Expression& column) {
  using enum duckdb::ExpressionClass;
  const LogicalType& type = column.return_type;
  if (column.GetExpressionClass() != BOUND_COLUMN_REF ||
      literal->GetExpressionClass() != BOUND_CONSTANT || !is_text(literal->return_type))
    return true;
  if (char_length_of(type)) literal = call(context, "rtrim", std::move(literal), constant(" "));
  if (!type.IsIntegral() && !type.IsFloating()) return true;
  Bound number = cast_as_hive(context, literal->Copy(),
                              type.id() == Id::FLOAT ? type : LogicalType::DOUBLE, false);
  const bool is_number = !constant_value(context, *number).value_or(0).IsNull() ||
                         constant_value(context, *literal)->IsNull();
  if (type.IsFloating()) literal = std::move(number);
  return is_number;
}

void convert_listed_text(ClientContext& context, duck::Expressions& operands) {
  if (std::ranges::none_of(operands,
                           [](const Bound& each) { return is_text(each->return_type); }) ||
      narrow_list(context, operands))
    return;
  for (Bound& operand : operands) {
    const LogicalType type = operand->return_type;
    refuse_boolean(type);
    if (type.IsNumeric() || type.id() == Id::DATE || type.id() == Id::TIMESTAMP)
      operand = cast_as_hive(context, std::move(operand), LogicalType::VARCHAR, false);
  }
}

void convert_to_text_beside_text(ClientContext& context, const Operands& operands) {
  const auto is_text_operand = [](const Bound* each) { return is_text((*each)->return_type); };
  const auto text = std::ranges::find_if(operands, is_text_operand);
  if (text == operands.end()) return;
  // Chars of one length stay chars.
  const auto is_alike = [&](const Bound* each) {
    return (*each)->return_type == (**text)->return_type ||
           (*each)->return_type.id() == Id::SQLNULL;
  };
  if (std::ranges::all_of(operands, is_alike)) return;
  for (Bound* operand : operands) {
    const LogicalType type = (*operand)->return_type;
    if (!type.IsNested() && type != LogicalType::VARCHAR)
      *operand = cast_as_hive(context, std::move(*operand), LogicalType::VARCHAR, false);
  }
}

}  // namespace udfkit::shell
