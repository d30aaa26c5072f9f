#include "shell/sql/typed/binding.hpp"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/function/function_binder.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_operator_expression.hpp>

#include "calls/dispatchers.hpp"

namespace udfkit::shell {
namespace {

// DuckDB then binds a prepared statement again when it runs, with its parameters as constants. It
// does the same for a macro of its own, whose parameters have no type until it is called.
duckdb::unique_ptr<duckdb::FunctionData> wait_for_parameters(duckdb::ClientContext&,
                                                             duckdb::ScalarFunction&,
                                                             duck::Expressions& arguments) {
  if (std::ranges::any_of(arguments, [](const Bound& each) {
        return each->HasParameter() || each->return_type.id() == duckdb::LogicalTypeId::UNKNOWN;
      }))
    throw duckdb::ParameterNotResolvedException();
  return nullptr;
}

}  // namespace

duckdb::ScalarFunction make_typed_function(const char* name, std::size_t arguments,
                                           Bound (*bind)(BindInput&)) {
  using duckdb::LogicalType;
  duckdb::ScalarFunction function(name, duckdb::vector<LogicalType>(arguments, LogicalType::ANY),
                                  LogicalType::SQLNULL, nullptr);
  function.null_handling = duckdb::FunctionNullHandling::SPECIAL_HANDLING;
  function.bind = wait_for_parameters;
  function.bind_expression = bind;
  return function;
}

duckdb::ScalarFunction make_variadic_function(const char* name, std::size_t arguments,
                                              Bound (*bind)(BindInput&)) {
  duckdb::ScalarFunction function = make_typed_function(name, arguments, bind);
  function.varargs = duckdb::LogicalType::ANY;
  return function;
}

bool is_text(const duckdb::LogicalType& type) {
  return type.id() == duckdb::LogicalTypeId::VARCHAR && !type.IsJSONType();
}

Bound constant(duckdb::Value value) {
  return duckdb::make_uniq<duckdb::BoundConstantExpression>(std::move(value));
}

std::optional<duckdb::Value> constant_value(duckdb::ClientContext& context,
                                            const duckdb::Expression& expression) {
  if (const auto* literal = dynamic_cast<const duckdb::BoundConstantExpression*>(&expression))
    return literal->value;
  duckdb::Value value;
  if (!expression.IsFoldable() ||
      !duckdb::ExpressionExecutor::TryEvaluateScalar(context, expression, value))
    return std::nullopt;
  return value;
}

Bound make_operator(duckdb::ExpressionType type, const duckdb::LogicalType& result,
                    duck::Expressions operands) {
  auto expression = duckdb::make_uniq<duckdb::BoundOperatorExpression>(type, result);
  expression->children = std::move(operands);
  return expression;
}

Bound bind_duckdb_call(duckdb::ClientContext& context, const std::string& name,
                       duck::Expressions arguments) {
  duckdb::ErrorData error;
  Bound bound = duckdb::FunctionBinder(context).BindScalarFunction(DEFAULT_SCHEMA, name,
                                                                   std::move(arguments), error);
  if (!bound) error.Throw();
  return bound;
}

Bound never_failing(Bound call) {
  if (auto* function = dynamic_cast<duckdb::BoundFunctionExpression*>(call.get()))
    function->function.errors = duckdb::FunctionErrors::CANNOT_ERROR;
  return call;
}

Bound bind_hive_call(duckdb::ClientContext& context, const std::string& name,
                     duck::Expressions arguments) {
  arguments.insert(arguments.begin(), constant(std::string(loader::built_in_prefix) + name));
  return bind_duckdb_call(context, duck::scalar_dispatcher, std::move(arguments));
}

}  // namespace udfkit::shell
