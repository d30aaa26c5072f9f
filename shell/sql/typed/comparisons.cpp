#include "shell/sql/typed/comparisons.hpp"

#include <duckdb/planner/expression/list.hpp>
#include <duckdb/planner/expression_binder.hpp>
#include <duckdb/planner/query_node/bound_select_node.hpp>

#include "shell/sql/typed/binding.hpp"
#include "shell/sql/typed/text_conversions.hpp"

namespace udfkit::shell {
namespace {

using duckdb::BinderException;
using duckdb::BoundCastExpression;
using duckdb::ClientContext;
using duckdb::ExpressionBinder;
using duckdb::ExpressionType;
using duckdb::LogicalType;
using duckdb::make_uniq;

// What DuckDB's binder does with the operands of such an expression. Returns their type.
LogicalType cast_to_common_type(ClientContext& context, const Operands& operands,
                                ExpressionType expression) {
  LogicalType common = ExpressionBinder::GetExpressionReturnType(**operands[0]);
  for (const Bound* operand : std::span(operands).subspan(1)) {
    const LogicalType so_far = common;
    if (!duckdb::BoundComparisonExpression::TryBindComparison(
            context, so_far, ExpressionBinder::GetExpressionReturnType(**operand), common,
            expression)) {
      throw BinderException("cannot %s %s with %s; cast one of them",
                            expression == ExpressionType::CASE_EXPR ? "mix" : "compare",
                            LogicalType::NormalizeType(so_far).ToString(),
                            (*operand)->return_type.ToString());
    }
  }
  common = LogicalType::NormalizeType(common);
  // Text that is none of an enum's values equals none of them.
  const bool is_try =
      common.id() == duckdb::LogicalTypeId::ENUM && expression != ExpressionType::CASE_EXPR;
  for (Bound* operand : operands)
    *operand = BoundCastExpression::AddCastToType(context, std::move(*operand), common, is_try);
  return common;
}

void cast_and_collate(ClientContext& context, const Operands& operands, ExpressionType comparison) {
  const LogicalType type = cast_to_common_type(context, operands, comparison);
  for (Bound* operand : operands) ExpressionBinder::PushCollation(context, *operand, type);
}

Bound compare(ClientContext& context, ExpressionType comparison, Bound left, Bound right) {
  convert_compared_text(context, left, right);
  cast_and_collate(context, {&left, &right}, comparison);
  return make_uniq<duckdb::BoundComparisonExpression>(comparison, std::move(left),
                                                      std::move(right));
}

Bound bind_comparison(BindInput& input) {
  const std::string name =
      constant_value(input.context, *input.children[0]).value_or("").ToString();
  const ExpressionType type = name == "distinct"       ? ExpressionType::COMPARE_DISTINCT_FROM
                              : name == "not distinct" ? ExpressionType::COMPARE_NOT_DISTINCT_FROM
                                                       : duckdb::OperatorToExpressionType(name);
  if (type == ExpressionType::INVALID) throw BinderException("'%s' is no comparison", name);
  Bound& left = input.children[1];
  Bound& right = input.children[2];
  const bool is_equality =
      type == ExpressionType::COMPARE_EQUAL || type == ExpressionType::COMPARE_NOT_DISTINCT_FROM;
  const bool may_be_equal = fit_literal_to_column(input.context, left, *right) &&
                            fit_literal_to_column(input.context, right, *left);
  if (is_equality && !may_be_equal) return constant(duckdb::Value::BOOLEAN(false));
  return compare(input.context, type, std::move(left), std::move(right));
}

// Hive converts for each bound by itself.
Bound bind_between(BindInput& input) {
  Bound& operand = input.children[0];
  const bool is_copied = can_be_copied(*operand);
  const auto test = [&](ExpressionType comparison, Bound& bound) {
    return compare(input.context, comparison,
                   is_copied ? operand->Copy() : make_operand_reference(operand->return_type),
                   std::move(bound));
  };
  Bound both = make_uniq<duckdb::BoundConjunctionExpression>(
      ExpressionType::CONJUNCTION_AND,
      test(ExpressionType::COMPARE_GREATERTHANOREQUALTO, input.children[1]),
      test(ExpressionType::COMPARE_LESSTHANOREQUALTO, input.children[2]));
  return is_copied ? std::move(both) : make_closure(std::move(both), std::move(operand));
}

Operands all_of(duck::Expressions& expressions) {
  Operands operands;
  for (Bound& each : expressions) operands.push_back(&each);
  return operands;
}

template <bool IsNegated>
Bound bind_in(BindInput& input) {
  using enum ExpressionType;
  duck::Expressions& operands = input.children;
  convert_listed_text(input.context, operands);
  cast_and_collate(input.context, all_of(operands), COMPARE_IN);
  if (operands.size() == 2) {
    return make_uniq<duckdb::BoundComparisonExpression>(
        IsNegated ? COMPARE_NOTEQUAL : COMPARE_EQUAL, std::move(operands[0]),
        std::move(operands[1]));
  }
  return make_operator(IsNegated ? COMPARE_NOT_IN : COMPARE_IN, LogicalType::BOOLEAN,
                       std::move(operands));
}

// To Hive this is a join, so it converts as = does.
Bound bind_any(BindInput& input) {
  auto* any = dynamic_cast<duckdb::BoundSubqueryExpression*>(input.children[1].get());
  auto* select = any != nullptr && any->children.size() == 1
                     ? dynamic_cast<duckdb::BoundSelectNode*>(any->subquery.get())
                     : nullptr;
  if (select == nullptr) throw BinderException("udfkit_any needs IN and a SELECT of one column");
  Bound& operand = input.children[0];
  Bound& column = select->select_list[0];
  convert_compared_text(input.context, operand, column);
  const LogicalType type =
      cast_to_common_type(input.context, {&operand, &column}, ExpressionType::COMPARE_EQUAL);
  select->types[0] = any->child_types[0] = any->child_targets[0] = type;
  any->children[0] = std::move(operand);
  return std::move(input.children[1]);
}

// Returns the type that all the branches then have.
LogicalType unify_branches(ClientContext& context, const Operands& branches) {
  convert_to_text_beside_text(context, branches);
  return cast_to_common_type(context, branches, ExpressionType::CASE_EXPR);
}

Bound bind_coalesce(BindInput& input) {
  const LogicalType type = unify_branches(input.context, all_of(input.children));
  if (input.children.size() == 1) return std::move(input.children[0]);
  return make_operator(ExpressionType::OPERATOR_COALESCE, type, std::move(input.children));
}

Bound bind_case(BindInput& input) {
  duck::Expressions& parts = input.children;
  if (parts.size() % 2 == 0) throw BinderException("udfkit_case needs an ELSE");
  Operands branches;
  for (std::size_t then = 1; then < parts.size(); then += 2) branches.push_back(&parts[then]);
  branches.push_back(&parts.back());
  auto choice = make_uniq<duckdb::BoundCaseExpression>(unify_branches(input.context, branches));
  for (std::size_t then = 1; then < parts.size(); then += 2) {
    choice->case_checks.push_back(
        {BoundCastExpression::AddCastToType(input.context, std::move(parts[then - 1]),
                                            LogicalType::BOOLEAN),
         std::move(parts[then])});
  }
  choice->else_expr = std::move(parts.back());
  return choice;
}

}  // namespace

std::vector<duckdb::ScalarFunction> make_comparison_functions() {
  return {make_typed_function("udfkit_compare", 3, bind_comparison),
          make_typed_function("udfkit_between", 3, bind_between),
          make_variadic_function("udfkit_in", 2, bind_in<false>),
          make_variadic_function("udfkit_not_in", 2, bind_in<true>),
          make_typed_function("udfkit_any", 2, bind_any),
          make_variadic_function("udfkit_coalesce", 1, bind_coalesce),
          make_variadic_function("udfkit_case", 3, bind_case)};
}

}  // namespace udfkit::shell
