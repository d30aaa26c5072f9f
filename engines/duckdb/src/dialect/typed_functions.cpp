#include "dialect/typed_functions.hpp"

#include <duckdb/common/exception/conversion_exception.hpp>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/function/function_binder.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>

#include "functions/dispatchers.hpp"

namespace udfkit::duck {
namespace {

using duckdb::BoundCastExpression;
using duckdb::ClientContext;
using duckdb::idx_t;
using duckdb::LogicalType;
using Id = duckdb::LogicalTypeId;
using Bound = duckdb::unique_ptr<duckdb::Expression>;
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

Bound cast_as_hive(ClientContext& context, Bound value, const LogicalType& target, bool is_try) {
  const LogicalType source = value->return_type;
  const bool goes_through_text = source == LogicalType::VARCHAR ? is_read_by_hive(target)
                                 : target == LogicalType::VARCHAR
                                     ? has_fraction(source) || source.id() == Id::BOOLEAN
                                     : target.id() == Id::DECIMAL && source.IsFloating();
  if (goes_through_text) {
    return call(context, scalar_dispatcher, built_in("hive_cast"), std::move(value),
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
  return BoundCastExpression::AddCastToType(context, std::move(value), target, is_try);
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
  return call(input.context, scalar_dispatcher, built_in("hive_divide"), std::move(dividend),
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
    if (text.find_first_of("eExXbB_") != std::string_view::npos ||
        (point != std::string_view::npos && text.find_last_not_of("0 ") > point + scale)) {
      throw duckdb::ConversionException(
          "the text '%s' is used as %s, but is not exactly one; cast it, as in cast(x as double)",
          std::string(text), target.ToString());
    }
  }
  return duckdb::VectorOperations::DefaultTryCast(source, result, count, parameters.error_message,
                                                  parameters.strict);
}

class ImplicitCasts final : public duckdb::LogicalOperatorVisitor {
 public:
  explicit ImplicitCasts(ClientContext& context) : context_(context) {}

  void VisitOperator(duckdb::LogicalOperator& node) override {
    using Type = duckdb::LogicalOperatorType;
    if (node.type == Type::LOGICAL_INSERT || node.type == Type::LOGICAL_UPDATE) {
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
  void convert_as_hive(Bound& stored) const {
    auto* cast = dynamic_cast<BoundCastExpression*>(stored.get());
    if (cast == nullptr || !has_fraction(cast->source_type()) ||
        cast->return_type.id() == Id::DECIMAL)
      return;
    stored = cast_as_hive(context_, std::move(cast->child), cast->return_type, cast->try_cast);
  }

  Bound VisitReplace(BoundCastExpression& cast, Bound*) override {
    const bool rounds = cast.return_type.IsIntegral() || cast.return_type.id() == Id::DECIMAL;
    if (rounds && !cast.try_cast && cast.source_type() == LogicalType::VARCHAR)
      cast.bound_cast = cast_text_exactly;
    return nullptr;
  }

  ClientContext& context_;
};

}  // namespace

std::vector<duckdb::ScalarFunction> make_typed_functions() {
  std::vector<duckdb::ScalarFunction> functions;
  const auto add = [&](const char* name, std::size_t arguments, Bound (*bind)(Input&)) {
    auto& function =
        functions.emplace_back(name, duckdb::vector<LogicalType>(arguments, LogicalType::ANY),
                               LogicalType::SQLNULL, nullptr);
    function.null_handling = duckdb::FunctionNullHandling::SPECIAL_HANDLING;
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

duckdb::OptimizerExtension make_implicit_cast_rules() {
  duckdb::OptimizerExtension extension;
  extension.pre_optimize_function = [](duckdb::OptimizerExtensionInput& input,
                                       duckdb::unique_ptr<duckdb::LogicalOperator>& plan) {
    ImplicitCasts(input.context).VisitOperator(*plan);
  };
  return extension;
}

}  // namespace udfkit::duck
