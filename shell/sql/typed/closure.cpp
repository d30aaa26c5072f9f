#include "shell/sql/typed/closure.hpp"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>

#include "calls/call.hpp"
#include "calls/scalar.hpp"

namespace udfkit::shell {
namespace {

struct ClosureData final : duckdb::FunctionData {
  explicit ClosureData(Bound expression,
                       std::shared_ptr<const void> its_origin = std::make_shared<char>())
      : body(std::move(expression)), origin(std::move(its_origin)) {}

  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<ClosureData>(body->Copy(), origin);
  }
  bool Equals(const FunctionData& other) const override {
    const auto* closure = dynamic_cast<const ClosureData*>(&other);
    return closure != nullptr &&
           (body->IsVolatile() ? origin == closure->origin : body->Equals(*closure->body));
  }

  Bound body;
  std::shared_ptr<const void> origin;  // Two random draws are not one, but a copy is the same draw.
};

struct ClosureState final : duckdb::FunctionLocalState {
  ClosureState(duckdb::ClientContext& context, const duckdb::Expression& body)
      : executor(context, body) {}

  duckdb::ExpressionExecutor executor;
};

// The plan must see columns, subqueries and stateful calls, so they become arguments.
void capture(Bound& part, duck::Expressions& arguments) {
  using enum duckdb::ExpressionClass;
  auto* reference = dynamic_cast<duckdb::BoundReferenceExpression*>(part.get());
  if (reference != nullptr && reference->index == operand_index) {
    reference->index = 0;
    return;
  }
  const std::array outside{BOUND_COLUMN_REF, BOUND_LAMBDA_REF, BOUND_PARAMETER, BOUND_REF,
                           BOUND_SUBQUERY};
  if (std::ranges::count(outside, part->GetExpressionClass()) == 0 &&
      !duck::is_stateful_call(*part)) {
    duckdb::ExpressionIterator::EnumerateChildren(*part,
                                                  [&](Bound& child) { capture(child, arguments); });
    return;
  }
  arguments.push_back(std::move(part));
  part = duckdb::make_uniq<duckdb::BoundReferenceExpression>(arguments.back()->return_type,
                                                             arguments.size() - 1);
}

}  // namespace

Bound make_operand_reference(const duckdb::LogicalType& type) {
  return duckdb::make_uniq<duckdb::BoundReferenceExpression>(type, operand_index);
}

Bound make_closure(Bound body, Bound operand) {
  duck::Expressions arguments;
  if (operand) arguments.push_back(std::move(operand));
  capture(body, arguments);
  const duckdb::LogicalType type = body->return_type;
  duckdb::ScalarFunction function(
      "closure", {}, type,
      [](duckdb::DataChunk& input, duckdb::ExpressionState& state, duckdb::Vector& result) {
        auto& own = duckdb::ExecuteFunctionState::GetFunctionState(state)->Cast<ClosureState>();
        own.executor.ExecuteExpression(input, result);
      });
  function.init_local_state =
      [](duckdb::ExpressionState& state, const duckdb::BoundFunctionExpression&,
         duckdb::FunctionData* data) -> duckdb::unique_ptr<duckdb::FunctionLocalState> {
    return duckdb::make_uniq<ClosureState>(state.GetContext(), *data->Cast<ClosureData>().body);
  };
  function.null_handling = duckdb::FunctionNullHandling::SPECIAL_HANDLING;
  function.errors = duckdb::FunctionErrors::CAN_THROW_RUNTIME_ERROR;
  function.stability = body->IsVolatile() ? duckdb::FunctionStability::VOLATILE
                                          : duckdb::FunctionStability::CONSISTENT_WITHIN_QUERY;
  duck::forbid_serialization(function);
  const std::string alias = body->GetAlias();
  Bound closure = duckdb::make_uniq<duckdb::BoundFunctionExpression>(
      type, std::move(function), std::move(arguments),
      duckdb::make_uniq<ClosureData>(std::move(body)));
  closure->SetAlias(alias);
  return closure;
}

Bound* body_of_closure(duckdb::Expression& expression) {
  const auto* call = dynamic_cast<duckdb::BoundFunctionExpression*>(&expression);
  auto* data = call != nullptr ? dynamic_cast<ClosureData*>(call->bind_info.get()) : nullptr;
  return data != nullptr ? &data->body : nullptr;
}

}  // namespace udfkit::shell
