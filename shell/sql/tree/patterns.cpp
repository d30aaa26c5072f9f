#include "shell/sql/tree/patterns.hpp"

#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/expression/parameter_expression.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/parser.hpp>

namespace udfkit::shell {

void replace(duck::ExpressionPointer& expression, std::string_view pattern, Parts parts) {
  const bool wraps = pattern.find("$0") != std::string_view::npos;
  const std::string alias = expression->GetAlias();
  const duckdb::optional_idx location = expression->GetQueryLocation();
  if (wraps) {
    expression->ClearAlias();
    parts.push_back(std::move(expression));
  }
  const std::function<void(duck::ExpressionPointer&)> fill = [&](duck::ExpressionPointer& node) {
    node->SetQueryLocation(location);
    if (const auto* place = dynamic_cast<duckdb::ParameterExpression*>(node.get())) {
      node = std::move(parts[std::stoul(place->identifier) - 1]);
    } else {
      duckdb::ParsedExpressionIterator::EnumerateChildren(*node, fill);
    }
  };
  expression = std::move(duckdb::Parser::ParseExpressionList(
      duckdb::StringUtil::Replace(std::string(pattern), "$0", "$1"))[0]);
  fill(expression);
  expression->SetAlias(alias);
}

void wrap(duck::ExpressionPointer& expression, std::string_view pattern) {
  replace(expression, pattern, {});
}

void replace_by_call(duck::ExpressionPointer& expression, const std::string& name,
                     Parts arguments) {
  auto call = duckdb::make_uniq<duckdb::FunctionExpression>(name, std::move(arguments));
  call->SetAlias(expression->GetAlias());
  call->SetQueryLocation(expression->GetQueryLocation());
  expression = std::move(call);
}

void move_to(duckdb::ParsedExpression& expression, duckdb::optional_idx place) {
  expression.SetQueryLocation(place);
  duckdb::ParsedExpressionIterator::EnumerateChildren(
      expression, [&](duckdb::ParsedExpression& part) { move_to(part, place); });
}

bool is_plain_value(const duckdb::ParsedExpression& expression) {
  using enum duckdb::ExpressionType;
  const duckdb::ExpressionType type = expression.GetExpressionType();
  return type == COLUMN_REF || type == VALUE_CONSTANT || type == VALUE_PARAMETER;
}

}  // namespace udfkit::shell
