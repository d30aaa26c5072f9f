#include "calls/call.hpp"

#include <duckdb/common/type_visitor.hpp>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/database.hpp>
#include <duckdb/optimizer/optimizer.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <list>

#include "calls/dispatchers.hpp"
#include "calls/exact_times.hpp"
#include "calls/session_state.hpp"
#include "vectors/types.hpp"

namespace udfkit::duck {
namespace {

// The memory behind a constant's Input.
struct Constant {
  Constant(const duckdb::Value& value, const loader::Type& type)
      : vector(value), reader(type, false) {}

  duckdb::Vector vector;
  VectorReader reader;
};

loader::Type cast_to_supported_type(duckdb::ClientContext& context, const std::string& name,
                                    duckdb::unique_ptr<duckdb::Expression>& expression) {
  // A macro's parameter has no type until the macro is called.
  const bool is_unknown =
      duckdb::TypeVisitor::Contains(expression->return_type, duckdb::LogicalTypeId::UNKNOWN);
  if (is_unknown || expression->HasParameter()) throw duckdb::ParameterNotResolvedException();
  const duckdb::LogicalType type = argument_type_for(expression->return_type);
  expression = duckdb::BoundCastExpression::AddCastToType(
      context, with_whole_microseconds(std::move(expression), name), type);
  return to_loader_type(type);
}

std::vector<loader::Type> cast_arguments(duckdb::ClientContext& context, const std::string& name,
                                         const loader::Function& function, Expressions& arguments) {
  std::vector<loader::Type> given;
  for (auto& expression : arguments) {
    given.push_back(loader::for_argument(
        name, given.size(), [&] { return cast_to_supported_type(context, name, expression); }));
  }
  std::vector<loader::Type> wanted = function.types_in_zone(given);
  for (std::size_t index = 0; index < given.size(); ++index) {
    if (wanted[index] == given[index]) continue;
    arguments[index] = duckdb::BoundCastExpression::AddCastToType(
        context, std::move(arguments[index]), to_duckdb_type(wanted[index]));
  }
  return wanted;
}

// Nothing while nobody has chosen one.
std::optional<std::string> chosen_zone(duckdb::ClientContext& context) {
  const auto& options = context.db->config.extension_parameters;
  const auto option = options.find("TimeZone");
  duckdb::Value zone;
  if (option == options.end() || !context.TryGetCurrentSetting("TimeZone", zone))
    return std::nullopt;
  if (duckdb::Value::NotDistinctFrom(zone, option->second.default_value) &&
      !duckdb::ClientConfig::GetConfig(context).set_variables.contains("TimeZone"))
    return std::nullopt;
  return zone.ToString();
}

loader::Argument fold_argument(duckdb::ClientContext& context, const loader::Type& type,
                               duckdb::unique_ptr<duckdb::Expression>& expression,
                               std::list<Constant>& constants) {
  loader::Argument argument{type};
  // One that fails is left to fail when it runs, which in a CASE may be never.
  if (duckdb::Value value;
      expression->IsFoldable() &&
      duckdb::ExpressionExecutor::TryEvaluateScalar(context, *expression, value)) {
    Constant& constant = constants.emplace_back(value, argument.type);
    argument.constant = constant.reader.read(constant.vector, 1);
    expression = duckdb::make_uniq<duckdb::BoundConstantExpression>(std::move(value));
  }
  return argument;
}

}  // namespace

std::string take_function_name(const duckdb::Function& function, Expressions& arguments) {
  if (function.name != scalar_dispatcher && function.name != aggregate_dispatcher &&
      function.name != distinct_dispatcher)
    return function.name;
  if (arguments.empty() ||
      arguments[0]->GetExpressionClass() != duckdb::ExpressionClass::BOUND_CONSTANT) {
    throw duckdb::BinderException("call a udfkit function by its own name");
  }
  std::string name = arguments[0]->Cast<duckdb::BoundConstantExpression>().value.ToString();
  arguments.erase(arguments.begin());
  return name;
}

BoundCall bind_call(duckdb::ClientContext& context, const std::string& name,
                    loader::FunctionKind kind, Expressions& arguments, bool is_distinct) try {
  SessionState& state = SessionState::of(context);
  loader::Function function = loader::require_function(*state.session, name, kind);
  if (function.is_hidden_build && state.is_typed_in_full && !state.is_typed_in_full(name))
    function = loader::require_function(*state.session, function.name, kind);
  if (const auto zone = chosen_zone(context)) function = function.in_zone(*zone);
  if (function.info->is_stateful) require_optimizer(context, name);
  BoundCall call{
      function.name, nullptr, {}, is_distinct, std::make_shared<const loader::Function>(function)};
  std::list<Constant> constants;
  std::vector<loader::Argument> prepared;
  std::vector<std::string> texts;
  for (const auto& expression : arguments) {
    if (state.display_strings != nullptr) texts.push_back(expression->ToString());
  }
  for (const loader::Type& type : cast_arguments(context, name, function, arguments)) {
    const loader::Argument& argument =
        prepared.emplace_back(loader::for_argument(name, prepared.size(), [&] {
          return fold_argument(context, type, arguments[prepared.size()], constants);
        }));
    call.column_types.push_back(argument.constant ? std::nullopt : std::optional(argument.type));
  }
  try {
    call.function = function.bind(
        prepared, {.is_distinct = is_distinct, .prefers_views = true, .is_cancelled = [&context] {
                     return context.interrupted.load();
                   }});
  } catch (const loader::Error& error) {
    if (!state.hint_for_refusal) throw;
    throw loader::Error(error.what() + state.hint_for_refusal(function));
  }
  if (kind != loader::FunctionKind::Scalar) state.note_unmarked_call(call.function);
  if (state.display_strings != nullptr)
    state.display_strings->push_back(call.function->display_string(texts));
  return call;
} catch (const loader::Error& error) {
  throw duckdb::BinderException(std::string(error.what()));
}

void require_optimizer(duckdb::ClientContext& context, const std::string& name) {
  if (!duckdb::ClientConfig::GetConfig(context).enable_optimizer ||
      duckdb::Optimizer::OptimizerDisabled(context, duckdb::OptimizerType::EXTENSION))
    throw duckdb::BinderException("the function %s needs DuckDB's optimizer, which is turned off",
                                  name);
}

void adopt_call(const BoundCall& call, const Expressions& arguments,
                duckdb::BaseScalarFunction& dispatcher) {
  dispatcher.name = call.name;
  dispatcher.arguments.clear();
  for (const auto& argument : arguments) dispatcher.arguments.push_back(argument->return_type);
  dispatcher.varargs = duckdb::LogicalType::INVALID;
  dispatcher.return_type = to_duckdb_type(call.function->result_type());
  // The code may be replaced between queries, so no index may rest on it.
  dispatcher.stability = call.is_repeatable() ? duckdb::FunctionStability::CONSISTENT_WITHIN_QUERY
                                              : duckdb::FunctionStability::VOLATILE;
}

duckdb::unique_ptr<duckdb::Expression> make_marker(const std::string& name,
                                                   const duckdb::LogicalType& type,
                                                   Expressions arguments,
                                                   duckdb::unique_ptr<duckdb::FunctionData> data) {
  duckdb::ScalarFunction marker(name, {}, type, nullptr);
  marker.stability = duckdb::FunctionStability::VOLATILE;
  marker.null_handling = duckdb::FunctionNullHandling::SPECIAL_HANDLING;
  forbid_serialization(marker);
  return duckdb::make_uniq<duckdb::BoundFunctionExpression>(type, std::move(marker),
                                                            std::move(arguments), std::move(data));
}

BatchReader::BatchReader(const BoundCall& call) : inputs_(call.column_types.size()) {
  for (const std::optional<loader::Type>& type : call.column_types) {
    readers_.push_back(type ? std::make_unique<VectorReader>(*type, call.function->uses_views())
                            : nullptr);
  }
}

loader::Batch BatchReader::read(std::span<duckdb::Vector> vectors, idx_t count) {
  for (std::size_t index = 0; index < readers_.size(); ++index) {
    if (readers_[index]) inputs_[index] = readers_[index]->read(vectors[index], count);
  }
  return {inputs_, static_cast<std::int64_t>(count)};
}

}  // namespace udfkit::duck
