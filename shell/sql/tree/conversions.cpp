#include "shell/sql/tree/conversions.hpp"

#include <duckdb/parser/expression/list.hpp>
#include <duckdb/parser/tableref/subqueryref.hpp>

#include "shell/sql/tree/patterns.hpp"

namespace udfkit::shell {
namespace {

using duckdb::ComparisonExpression;
using duckdb::ConstantExpression;
using duckdb::ExpressionType;
using duckdb::FunctionExpression;
using duckdb::make_uniq;

// DuckDB's parser copies the x of CASE x WHEN into each test. Such a test has no place in the text.
ComparisonExpression* as_test_of_case(duckdb::ParsedExpression& expression) {
  auto* test = dynamic_cast<ComparisonExpression*>(&expression);
  return test != nullptr && !test->GetQueryLocation().IsValid() ? test : nullptr;
}

void convert_case(duck::ExpressionPointer& expression) {
  auto& choice = expression->Cast<duckdb::CaseExpression>();
  const ComparisonExpression* first = as_test_of_case(*choice.case_checks[0].when_expr);
  const bool has_copies =
      first != nullptr && choice.case_checks.size() > 1 && !is_plain_value(*first->left);
  Parts parts;
  for (duckdb::CaseCheck& check : choice.case_checks) {
    if (ComparisonExpression* test = as_test_of_case(*check.when_expr)) {
      if (has_copies) wrap(test->left, "udfkit_operand($0)");
      replace_by_call(check.when_expr, "udfkit_in",
                      parts_of(std::move(test->left), std::move(test->right)));
    }
    parts.push_back(std::move(check.when_expr));
    parts.push_back(std::move(check.then_expr));
  }
  parts.push_back(std::move(choice.else_expr));
  replace_by_call(expression, "udfkit_case", std::move(parts));
  if (has_copies) wrap(expression, "udfkit_once($0)");
}

void convert_comparison(duck::ExpressionPointer& expression) {
  auto& comparison = expression->Cast<ComparisonExpression>();
  const ExpressionType type = comparison.GetExpressionType();
  const std::string name = type == ExpressionType::COMPARE_DISTINCT_FROM ? "distinct"
                           : type == ExpressionType::COMPARE_NOT_DISTINCT_FROM
                               ? "not distinct"
                               : duckdb::ExpressionTypeToOperator(type);
  replace_by_call(expression, "udfkit_compare",
                  parts_of(make_uniq<ConstantExpression>(name), std::move(comparison.left),
                           std::move(comparison.right)));
}

// The type of a subquery's column is known only once it is bound, and any type compares with NULL.
bool convert_subquery(duck::ExpressionPointer& expression) {
  auto& any = expression->Cast<duckdb::SubqueryExpression>();
  if (any.subquery_type != duckdb::SubqueryType::ANY) return false;
  if (const auto* call = dynamic_cast<const FunctionExpression*>(any.child.get());
      call != nullptr && call->function_name == "row")
    return false;
  auto plain = make_uniq<duckdb::SelectNode>();
  plain->select_list.push_back(make_uniq<duckdb::StarExpression>());
  plain->from_table = make_uniq<duckdb::SubqueryRef>(
      std::exchange(any.subquery, make_uniq<duckdb::SelectStatement>()));
  any.subquery->node = std::move(plain);
  duck::ExpressionPointer operand =
      std::exchange(any.child, make_uniq<ConstantExpression>(duckdb::Value()));
  wrap(expression, "udfkit_any(NULL, $0)");
  expression->Cast<FunctionExpression>().children[0] = std::move(operand);
  return true;
}

bool is_arithmetic(const duckdb::ParsedExpression& expression) {
  const auto* call = dynamic_cast<const FunctionExpression*>(&expression);
  return call != nullptr && call->is_operator && call->function_name.size() == 1 &&
         std::string_view("+-*%").find(call->function_name) != std::string_view::npos;
}

bool is_literal_of(const duckdb::ParsedExpression& operand, const duckdb::LogicalType& type) {
  const auto* literal = dynamic_cast<const ConstantExpression*>(&operand);
  return literal != nullptr && literal->value.type() == type;
}

// A long sum is left as deep as it is, since DuckDB limits the depth.
bool may_need_conversion(const duckdb::ParsedExpression& operand) {
  if (operand.GetExpressionType() != ExpressionType::VALUE_CONSTANT) return !is_arithmetic(operand);
  return is_literal_of(operand, duckdb::LogicalType::VARCHAR);
}

bool convert_arithmetic(duck::ExpressionPointer& expression) {
  auto& call = expression->Cast<FunctionExpression>();
  if (call.function_name == "+" && call.children.size() == 1) {
    replace(expression, "$1", std::move(call.children));
    return true;
  }
  const bool has_int = std::ranges::any_of(call.children, [](const auto& operand) {
    return is_literal_of(*operand, duckdb::LogicalType::INTEGER);
  });
  for (duck::ExpressionPointer& operand : call.children) {
    if (may_need_conversion(*operand))
      wrap(operand, has_int ? "udfkit_beside_int($0)" : "udfkit_number($0)");
  }
  return true;
}

}  // namespace

bool convert_in_choice(duck::ExpressionPointer& expression) {
  if (expression->GetExpressionType() == ExpressionType::CASE_EXPR) {
    convert_case(expression);
  } else if (expression->GetExpressionType() == ExpressionType::OPERATOR_COALESCE) {
    replace_by_call(expression, "udfkit_coalesce",
                    std::move(expression->Cast<duckdb::OperatorExpression>().children));
  } else {
    return false;
  }
  return true;
}

bool convert_in_operator(duck::ExpressionPointer& expression) {
  const ExpressionType type = expression->GetExpressionType();
  if (type == ExpressionType::SUBQUERY) return convert_subquery(expression);
  if (is_arithmetic(*expression)) return convert_arithmetic(expression);
  if (type == ExpressionType::COMPARE_IN || type == ExpressionType::COMPARE_NOT_IN) {
    replace_by_call(expression, type == ExpressionType::COMPARE_IN ? "udfkit_in" : "udfkit_not_in",
                    std::move(expression->Cast<duckdb::OperatorExpression>().children));
  } else if (auto* range = dynamic_cast<duckdb::BetweenExpression*>(expression.get())) {
    replace_by_call(
        expression, "udfkit_between",
        parts_of(std::move(range->input), std::move(range->lower), std::move(range->upper)));
  } else if (expression->GetExpressionClass() == duckdb::ExpressionClass::COMPARISON &&
             as_test_of_case(*expression) == nullptr) {
    convert_comparison(expression);
  } else {
    return false;
  }
  return true;
}

}  // namespace udfkit::shell
