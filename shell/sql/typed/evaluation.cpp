#include "shell/sql/typed/evaluation.hpp"

#include <duckdb/planner/expression/list.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>

#include "calls/expressions.hpp"
#include "calls/scalar.hpp"
#include "shell/sql/typed/closure.hpp"

namespace udfkit::shell {
namespace {

using duckdb::ExpressionIterator;
using duckdb::ExpressionType;
using duckdb::make_uniq;

constexpr const char* operand_function = "udfkit_operand";

void find_operands(Bound& part, std::vector<Bound*>& operands) {
  const auto* call = dynamic_cast<duckdb::BoundFunctionExpression*>(part.get());
  if (call != nullptr && call->function.name == operand_function) return operands.push_back(&part);
  ExpressionIterator::EnumerateChildren(*part,
                                        [&](Bound& child) { find_operands(child, operands); });
}

Bound bind_once(duckdb::FunctionBindExpressionInput& input) {
  Bound body = std::move(input.children[0]);
  std::vector<Bound*> copies;
  find_operands(body, copies);
  if (copies.empty()) return body;
  Bound operand = std::move((*copies[0])->Cast<duckdb::BoundFunctionExpression>().children[0]);
  const bool is_copied = can_be_copied(*operand);
  for (Bound* copy : copies)
    *copy = is_copied ? operand->Copy() : make_operand_reference(operand->return_type);
  return is_copied ? std::move(body) : make_closure(std::move(body), std::move(operand));
}

// Hiding a built-in from the optimizer can cost a join its keys, and few of them can fail.
enum class Calls { UsersOnly, All };

bool is_call(const duckdb::Expression& expression, Calls calls) {
  const duck::BoundCall* call = duck::scalar_call_of(expression);
  return call != nullptr && (calls == Calls::All || !call->found->is_built_in);
}

bool has_call(duckdb::Expression& expression, Calls calls) {
  return duck::has_part(expression, [&](duckdb::Expression& part) {
    const Bound* body = body_of_closure(part);
    return is_call(part, calls) || (body != nullptr && has_call(**body, calls));
  });
}

bool has_several_draws(const duck::Expressions& conditions) {
  return std::ranges::count_if(conditions, [](const Bound& each) { return each->IsVolatile(); }) >
         1;
}

// The optimizer takes two equal tests of a random number for one.
void hide_random_draws(Bound& condition) {
  if (condition->IsVolatile() && !duck::has_stateful_call(*condition) &&
      body_of_closure(*condition) == nullptr)
    condition = make_closure(std::move(condition));
}

Bound only_if(Bound condition, Bound value) {
  Bound none = make_uniq<duckdb::BoundConstantExpression>(duckdb::Value(value->return_type));
  return make_uniq<duckdb::BoundCaseExpression>(std::move(condition), std::move(value),
                                                std::move(none));
}

// Takes the first of `parts` out as the operand of a closure around the whole expression.
void close_over_first(Bound& expression, duck::Expressions& parts) {
  Bound reference = make_operand_reference(parts[0]->return_type);
  Bound operand = std::exchange(parts[0], std::move(reference));
  expression = make_closure(std::move(expression), std::move(operand));
}

// `a AND b` becomes `a AND CASE WHEN a IS DISTINCT FROM false THEN b END`, with one evaluation of
// a.
void short_circuit(Bound& expression, Calls calls) {
  duck::Expressions& parts = expression->Cast<duckdb::BoundConjunctionExpression>().children;
  const auto last = std::ranges::find_if(parts.rbegin(), parts.rend() - 1,
                                         [&](Bound& part) { return has_call(*part, calls); });
  if (last == parts.rend() - 1) return;
  const ExpressionType type = expression->GetExpressionType();
  const auto joined = [&](duck::Expressions::iterator from,
                          duck::Expressions::iterator to) -> Bound {
    if (to - from == 1) return std::move(*from);
    auto conjunction = make_uniq<duckdb::BoundConjunctionExpression>(type);
    std::move(from, to, std::back_inserter(conjunction->children));
    return conjunction;
  };
  Bound before = joined(parts.begin(), last.base() - 1);
  if (before->GetExpressionType() == type) short_circuit(before, calls);
  Bound is_open = make_uniq<duckdb::BoundComparisonExpression>(
      ExpressionType::COMPARE_DISTINCT_FROM, make_operand_reference(duckdb::LogicalType::BOOLEAN),
      make_uniq<duckdb::BoundConstantExpression>(
          duckdb::Value::BOOLEAN(type == ExpressionType::CONJUNCTION_OR)));
  Bound after = only_if(std::move(is_open), joined(last.base() - 1, parts.end()));
  parts.clear();
  parts.push_back(std::move(before));
  parts.push_back(std::move(after));
  close_over_first(expression, parts);
}

void skip_fallback(Bound& nvl) {
  duck::Expressions& parts = nvl->Cast<duckdb::BoundFunctionExpression>().children;
  if (!parts[1]->CanThrow() && !parts[1]->IsVolatile()) return;
  auto is_null = make_uniq<duckdb::BoundOperatorExpression>(ExpressionType::OPERATOR_IS_NULL,
                                                            duckdb::LogicalType::BOOLEAN);
  is_null->children.push_back(make_operand_reference(parts[0]->return_type));
  parts[1] = only_if(std::move(is_null), std::move(parts[1]));
  close_over_first(nvl, parts);
}

// `is_conditional` says that not every row reaches the expression.
void apply_rules(Bound& expression, Calls calls, bool is_conditional) {
  const ExpressionType type = expression->GetExpressionType();
  const duck::BoundCall* call = duck::scalar_call_of(*expression);
  const bool is_nvl = call != nullptr && call->found->is_built_in && call->name == "nvl";
  const bool is_conjunction =
      type == ExpressionType::CONJUNCTION_AND || type == ExpressionType::CONJUNCTION_OR;
  const bool chooses = is_nvl || is_conjunction || type == ExpressionType::CASE_EXPR ||
                       type == ExpressionType::OPERATOR_COALESCE;
  bool is_later = false;
  ExpressionIterator::EnumerateChildren(*expression, [&](Bound& child) {
    apply_rules(child, calls, is_conditional || (chooses && std::exchange(is_later, true)));
  });
  if (Bound* body = body_of_closure(*expression)) apply_rules(*body, calls, false);

  if (is_nvl) return skip_fallback(expression);
  if (is_conjunction) {
    const bool must_hide =
        has_several_draws(expression->Cast<duckdb::BoundConjunctionExpression>().children);
    short_circuit(expression, calls);
    if (must_hide) hide_random_draws(expression);
    return;
  }
  if (type == ExpressionType::OPERATOR_COALESCE) {
    // The optimizer would compute a call that two of them share for all rows.
    if (has_call(*expression, Calls::UsersOnly)) expression = make_closure(std::move(expression));
  } else if (type == ExpressionType::COMPARE_IN || type == ExpressionType::COMPARE_NOT_IN) {
    // The optimizer copies the operand of a short list, and computes that of a long one for all
    // rows.
    duck::Expressions& parts = expression->Cast<duckdb::BoundOperatorExpression>().children;
    if (parts[0]->IsVolatile() || (is_conditional && has_call(*parts[0], Calls::UsersOnly)))
      close_over_first(expression, parts);
  }
}

// The optimizer moves each condition of a WHERE by itself, so a call gets a copy of those before
// it. One on other tables would keep the call from being a join's key, and Hive does not wait for
// it.
void repeat_guards(Bound& part, std::span<const Bound> guards) {
  const Bound* body = body_of_closure(*part);
  if (!is_call(*part, Calls::UsersOnly) &&
      (body == nullptr || !has_call(**body, Calls::UsersOnly))) {
    ExpressionIterator::EnumerateChildren(*part,
                                          [&](Bound& child) { repeat_guards(child, guards); });
    return;
  }
  const std::unordered_set<duckdb::idx_t> own = duck::tables_of(*part);
  for (auto each = guards.rbegin(); each != guards.rend(); ++each) {
    const Bound& guard = *each;
    const auto is_own = [&](duckdb::idx_t table) { return own.contains(table); };
    if (!guard->IsVolatile() && std::ranges::all_of(duck::tables_of(*guard), is_own))
      part = only_if(guard->Copy(), std::move(part));
  }
}

void apply_rules(duckdb::LogicalOperator& node) {
  for (auto& child : node.children) apply_rules(*child);
  const bool is_filter = node.type == duckdb::LogicalOperatorType::LOGICAL_FILTER;
  const Calls calls = is_filter || node.children.size() > 1 ? Calls::UsersOnly : Calls::All;
  duckdb::LogicalOperatorVisitor::EnumerateExpressions(node, [&](Bound* root) {
    apply_rules(*root, calls, is_filter && root != node.expressions.data());
    if (is_filter && has_several_draws(node.expressions)) hide_random_draws(*root);
  });
  // From the last on, so that no guard is copied with guards of its own.
  for (std::size_t index = node.expressions.size(); is_filter && index-- > 1;)
    repeat_guards(node.expressions[index], std::span(node.expressions).first(index));
}

}  // namespace

std::vector<duckdb::ScalarFunction> make_once_functions() {
  using duckdb::LogicalType;
  duckdb::ScalarFunction operand(operand_function, {LogicalType::ANY}, LogicalType::ANY,
                                 duckdb::ScalarFunction::NopFunction);
  operand.null_handling = duckdb::FunctionNullHandling::SPECIAL_HANDLING;
  operand.bind = [](duckdb::ClientContext&, duckdb::ScalarFunction& own,
                    duck::Expressions& arguments) -> duckdb::unique_ptr<duckdb::FunctionData> {
    own.return_type = arguments[0]->return_type;
    return nullptr;
  };
  duckdb::ScalarFunction once = operand;
  once.name = "udfkit_once";
  once.bind_expression = bind_once;
  return {operand, once};
}

duckdb::OptimizerExtension make_evaluation_rules() {
  duckdb::OptimizerExtension extension;
  extension.pre_optimize_function = [](duckdb::OptimizerExtensionInput&,
                                       duckdb::unique_ptr<duckdb::LogicalOperator>& plan) {
    apply_rules(*plan);
  };
  return extension;
}

}  // namespace udfkit::shell
