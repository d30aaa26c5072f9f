#include "calls/scalar.hpp"

#include <duckdb/common/enums/statement_type.hpp>
#include <duckdb/execution/expression_executor_state.hpp>
#include <duckdb/function/scalar_function.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/storage/statistics/base_statistics.hpp>
#include <mutex>

#include "calls/call.hpp"
#include "calls/dispatchers.hpp"
#include "calls/expressions.hpp"
#include "vectors/dictionary_results.hpp"
#include "vectors/vector_writer.hpp"

namespace udfkit::duck {
namespace {

class Evaluator {
 public:
  explicit Evaluator(const BoundCall& call)
      : reader_(call), instance_(call.function->make_scalar()) {}

  void evaluate(std::span<duckdb::Vector> arguments, idx_t count, duckdb::Vector& result) {
    const std::lock_guard lock(mutex_);
    const loader::Batch batch = reader_.read(arguments, count);
    for (std::int64_t done = 0; done < batch.row_count;) {
      const loader::ColumnView part = instance_->evaluate(batch, done);
      write_vector(part, result, static_cast<idx_t>(done), arguments);
      done += part.size();
    }
  }

 private:
  std::mutex mutex_;  // Contended only for a stateful function.
  BatchReader reader_;
  std::unique_ptr<loader::ScalarInstance> instance_;
};

struct ScalarData final : duckdb::FunctionData {
  ScalarData(BoundCall bound, std::shared_ptr<Evaluator> only)
      : call(std::move(bound)), only_evaluator(std::move(only)) {}

  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<ScalarData>(*this);
  }

  bool Equals(const FunctionData& other) const override {
    const auto* scalar = dynamic_cast<const ScalarData*>(&other);
    return scalar != nullptr && call.is_like(scalar->call);
  }

  BoundCall call;
  std::shared_ptr<Evaluator> only_evaluator;  // For a stateful function.
  bool has_order = false;
};

struct ScalarState final : duckdb::FunctionLocalState {
  explicit ScalarState(const ScalarData& data)
      : call(data.call),
        evaluator(data.only_evaluator ? data.only_evaluator : std::make_shared<Evaluator>(call)) {
    const auto& types = call.column_types;
    const auto is_column = [](const auto& type) { return type.has_value(); };
    has_nested_column =
        std::ranges::any_of(types, [](const auto& type) { return type && type->is_nested(); });
    if (call.is_repeatable() && std::ranges::count_if(types, is_column) == 1)
      only_column = static_cast<idx_t>(std::ranges::find_if(types, is_column) - types.begin());
  }

  BoundCall call;
  std::shared_ptr<Evaluator> evaluator;
  std::optional<idx_t> only_column;  // Set if the result depends on this argument alone.
  bool has_nested_column = false;
  DictionaryResults dictionary;
};

duckdb::unique_ptr<duckdb::FunctionData> bind(duckdb::ClientContext& context,
                                              duckdb::ScalarFunction& function,
                                              Expressions& arguments) {
  const BoundCall call = bind_call(context, take_function_name(function, arguments),
                                   loader::FunctionKind::Scalar, arguments);
  adopt_call(call, arguments, function);
  return duckdb::make_uniq<ScalarData>(
      call, call.info().is_stateful ? std::make_shared<Evaluator>(call) : nullptr);
}

duckdb::unique_ptr<duckdb::FunctionLocalState> make_state(duckdb::ExpressionState&,
                                                          const duckdb::BoundFunctionExpression&,
                                                          duckdb::FunctionData* data) {
  const auto& scalar = data->Cast<ScalarData>();
  if (scalar.only_evaluator && !scalar.has_order) {
    throw duckdb::InvalidInputException(
        "%s keeps state between rows, so it cannot stand in a join's condition, a lambda, a "
        "default or a constraint; call it in a subquery, and use that column",
        scalar.call.name);
  }
  return translating_errors(scalar.call, [&] { return duckdb::make_uniq<ScalarState>(scalar); });
}

bool evaluate_each_value_once(ScalarState& state, duckdb::DataChunk& arguments,
                              duckdb::Vector& result) {
  const auto evaluate_rows = [&](const duckdb::SelectionVector& rows, idx_t count,
                                 duckdb::Vector& results) {
    duckdb::DataChunk chosen;
    chosen.InitializeEmpty(arguments.GetTypes());
    chosen.Slice(arguments, rows, count);
    state.evaluator->evaluate(chosen.data, count, results);
  };
  if (state.only_column &&
      state.dictionary.answer(arguments.data[*state.only_column], arguments.size(), result,
                              std::ref(evaluate_rows)))
    return true;
  return state.has_nested_column && state.call.is_repeatable() &&
         answer_each_run_once(arguments, result, std::ref(evaluate_rows));
}

void evaluate(duckdb::DataChunk& arguments, duckdb::ExpressionState& expression_state,
              duckdb::Vector& result) {
  auto& state =
      duckdb::ExecuteFunctionState::GetFunctionState(expression_state)->Cast<ScalarState>();
  if (arguments.size() == 0) return;
  const bool is_constant = state.call.is_repeatable() && arguments.AllConstant();
  result.SetVectorType(duckdb::VectorType::FLAT_VECTOR);
  translating_errors(state.call, [&] {
    if (evaluate_each_value_once(state, arguments, result)) return;
    state.evaluator->evaluate(arguments.data, is_constant ? 1 : arguments.size(), result);
  });
  if (is_constant) result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
}

// The range of the result's type, from which DuckDB can tell that a sum needs no check for
// overflow.
duckdb::unique_ptr<duckdb::BaseStatistics> range_of_result(duckdb::ClientContext&,
                                                           duckdb::FunctionStatisticsInput& input) {
  const duckdb::LogicalType& type = input.expr.return_type;
  if (!type.IsIntegral() && type.id() != duckdb::LogicalTypeId::DECIMAL) return nullptr;
  auto range = duckdb::NumericStats::CreateUnknown(type).ToUnique();
  duckdb::NumericStats::SetMin(*range, duckdb::Value::MinimumValue(type));
  duckdb::NumericStats::SetMax(*range, duckdb::Value::MaximumValue(type));
  range->Set(duckdb::StatsInfo::CAN_HAVE_NULL_AND_VALID_VALUES);
  return range;
}

}  // namespace

duckdb::ScalarFunction make_scalar_dispatcher() {
  duckdb::ScalarFunction function(scalar_dispatcher, {}, duckdb::LogicalType::ANY, evaluate, bind);
  function.varargs = duckdb::LogicalType::ANY;
  function.init_local_state = make_state;
  function.statistics = range_of_result;
  function.null_handling = duckdb::FunctionNullHandling::SPECIAL_HANDLING;
  function.errors = duckdb::FunctionErrors::CAN_THROW_RUNTIME_ERROR;
  function.get_modified_databases = [](duckdb::ClientContext&,
                                       duckdb::FunctionModifiedDatabasesInput& input) {
    input.properties.always_require_rebind = true;
  };
  forbid_serialization(function);
  return function;
}

const BoundCall* scalar_call_of(const duckdb::Expression& expression) {
  if (expression.GetExpressionClass() != duckdb::ExpressionClass::BOUND_FUNCTION) return nullptr;
  const auto* data = dynamic_cast<const ScalarData*>(
      expression.Cast<duckdb::BoundFunctionExpression>().bind_info.get());
  return data != nullptr ? &data->call : nullptr;
}

bool is_stateful_call(const duckdb::Expression& expression) {
  const BoundCall* call = scalar_call_of(expression);
  return call != nullptr && call->info().is_stateful;
}

bool has_stateful_call(const duckdb::Expression& expression) {
  return has_part(expression, is_stateful_call);
}

void promise_order(duckdb::Expression& stateful_call) {
  stateful_call.Cast<duckdb::BoundFunctionExpression>().bind_info->Cast<ScalarData>().has_order =
      true;
}

}  // namespace udfkit::duck
