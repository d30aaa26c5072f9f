#include "shell/sql/typed/typed_functions.hpp"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/function/function_binder.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>

#include "calls/dispatchers.hpp"
#include "shell/sql/typed/casts.hpp"

namespace udfkit::shell {
namespace {

using duckdb::BoundCastExpression;
using duckdb::ClientContext;
using duckdb::LogicalType;
using Id = duckdb::LogicalTypeId;
using Input = duckdb::FunctionBindExpressionInput;

Bound constant(duckdb::Value value) {
  return duckdb::make_uniq<duckdb::BoundConstantExpression>(std::move(value));
}

Bound built_in(const char* name) { return constant(std::string(loader::built_in_prefix) + name); }

template <class... Arguments>
Bound call(ClientContext& context, const std::string& name, Arguments... arguments) {
  duckdb::vector<Bound> children;
  (children.push_back(std::move(arguments)), ...);
  duckdb::ErrorData error;
  Bound bound = duckdb::FunctionBinder(context).BindScalarFunction(DEFAULT_SCHEMA, name,
                                                                   std::move(children), error);
  if (!bound) error.Throw();
  return bound;
}

bool has_fraction(const LogicalType& type) {
  return type.id() == Id::FLOAT || type.id() == Id::DOUBLE || type.id() == Id::DECIMAL;
}

bool is_read_by_hive(const LogicalType& type) {
  return has_fraction(type) || (Id::BOOLEAN <= type.id() && type.id() <= Id::DATE) ||
         type.id() == Id::TIMESTAMP || type.id() == Id::BLOB;
}

template <bool IsTry>
Bound bind_cast(Input& input) {
  return cast_as_hive(input.context, std::move(input.children[0]), input.children[1]->return_type,
                      IsTry);
}

Bound bind_text(Input& input) {
  Bound& value = input.children[0];
  if (!has_fraction(value->return_type)) return std::move(value);
  return cast_as_hive(input.context, std::move(value), LogicalType::VARCHAR, false);
}

Bound bind_number(Input& input) {
  Bound& value = input.children[0];
  if (value->return_type != LogicalType::VARCHAR) return std::move(value);
  return cast_as_hive(input.context, std::move(value), LogicalType::DOUBLE, false);
}

Bound bind_division(Input& input) {
  bool has_decimal = false;
  bool is_exact = true;
  for (Bound& operand : input.children) {
    const LogicalType type = operand->return_type;
    has_decimal = has_decimal || type.id() == Id::DECIMAL;
    is_exact = is_exact && (type.id() == Id::DECIMAL || type.IsIntegral());
    if (type.id() == Id::FLOAT || type == LogicalType::VARCHAR)
      operand = cast_as_hive(input.context, std::move(operand), LogicalType::DOUBLE, false);
  }
  Bound& dividend = input.children[0];
  Bound& divisor = input.children[1];
  if (!has_decimal || !is_exact)
    return call(input.context, "/", std::move(dividend), std::move(divisor));
  return call(input.context, duck::scalar_dispatcher, built_in("hive_divide"), std::move(dividend),
              std::move(divisor));
}

Bound bind_shortest(Input& input) {
  Bound& expression = input.children[0];
  duckdb::Value value;
  if (expression->return_type.id() != Id::DECIMAL || !expression->IsFoldable() ||
      !duckdb::ExpressionExecutor::TryEvaluateScalar(input.context, *expression, value) ||
      value.IsNull())
    return std::move(expression);
  const std::string text = value.ToString();
  const std::size_t point = std::min(text.find('.'), text.size());
  const auto scale = static_cast<std::uint8_t>(
      std::max(point, text.find_last_not_of('0') + (text == "0" ? 1 : 0)) - point);
  return constant(value.DefaultCastAs(
      LogicalType::DECIMAL(duckdb::DecimalType::GetWidth(value.type()), scale)));
}

Bound bind_narrow(Input& input) {
  Bound& value = input.children[0];
  if (value->return_type.id() != Id::HUGEINT) return std::move(value);
  return BoundCastExpression::AddCastToType(input.context, std::move(value), LogicalType::BIGINT);
}

Bound bind_subscript(Input& input) {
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
  } else if (type == LogicalType::VARCHAR ||
             (type.id() == Id::STRUCT && index->return_type.IsNumeric())) {
    throw duckdb::BinderException(
        "a number in [] needs an array or a map; use substr for a string, and x.name for a struct");
  }
  return call(context, extractor, std::move(input.children[0]), std::move(index));
}

// DuckDB then binds a prepared statement again when it runs, with its parameters as constants.
duckdb::unique_ptr<duckdb::FunctionData> wait_for_parameters(ClientContext&,
                                                             duckdb::ScalarFunction&,
                                                             duckdb::vector<Bound>& arguments) {
  if (std::ranges::any_of(arguments, [](const Bound& each) { return each->HasParameter(); }))
    throw duckdb::ParameterNotResolvedException();
  return nullptr;
}

}  // namespace

Bound cast_as_hive(ClientContext& context, Bound value, const LogicalType& target, bool is_try) {
  const LogicalType source = value->return_type;
  const bool goes_through_text = source == LogicalType::VARCHAR ? is_read_by_hive(target)
                                 : target == LogicalType::VARCHAR
                                     ? has_fraction(source) || source.id() == Id::BOOLEAN
                                     : target.id() == Id::DECIMAL && source.IsFloating();
  if (goes_through_text) {
    return call(context, duck::scalar_dispatcher, built_in("hive_cast"), std::move(value),
                constant(duckdb::Value(target)));
  }
  if (source.id() == Id::TIMESTAMP_TZ && target == LogicalType::VARCHAR)
    value = BoundCastExpression::AddCastToType(context, std::move(value), LogicalType::TIMESTAMP);
  if (source.id() == Id::BLOB && target == LogicalType::VARCHAR)
    return call(context, "decode", std::move(value));
  if (source.id() == Id::TIMESTAMP && target.IsNumeric()) {
    value = call(context, "epoch", std::move(value));
    if (target.IsIntegral()) value = call(context, "floor", std::move(value));
  }
  if (has_fraction(source) && target.IsIntegral()) value = call(context, "trunc", std::move(value));
  if (source.IsNested() && target.IsNested() && source != target) {
    return duckdb::make_uniq<BoundCastExpression>(std::move(value), target,
                                                  nested_cast(context, source, target), is_try);
  }
  return BoundCastExpression::AddCastToType(context, std::move(value), target, is_try);
}

std::vector<duckdb::ScalarFunction> make_typed_functions() {
  std::vector<duckdb::ScalarFunction> functions;
  const auto add = [&](const char* name, std::size_t arguments, Bound (*bind)(Input&)) {
    auto& function =
        functions.emplace_back(name, duckdb::vector<LogicalType>(arguments, LogicalType::ANY),
                               LogicalType::SQLNULL, nullptr);
    function.null_handling = duckdb::FunctionNullHandling::SPECIAL_HANDLING;
    function.bind = wait_for_parameters;
    function.bind_expression = bind;
  };
  add("udfkit_cast", 2, bind_cast<false>);
  add("udfkit_try_cast", 2, bind_cast<true>);
  add("udfkit_text", 1, bind_text);
  add("udfkit_number", 1, bind_number);
  add("udfkit_divide", 2, bind_division);
  add("udfkit_shortest", 1, bind_shortest);
  add("udfkit_narrow", 1, bind_narrow);
  add("udfkit_subscript", 2, bind_subscript);
  return functions;
}

}  // namespace udfkit::shell
