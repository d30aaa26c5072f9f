#include "shell/sql/tree/hive_meaning.hpp"

#include <duckdb/common/exception/binder_exception.hpp>
#include <duckdb/parser/expression/list.hpp>
#include <duckdb/parser/parsed_data/alter_table_info.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/parser.hpp>
#include <duckdb/parser/statement/alter_statement.hpp>

#include "shell/sql/hive_names.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

using duckdb::BinderException;
using duckdb::ConstantExpression;
using duckdb::ExpressionType;
using duckdb::FunctionExpression;
using duckdb::make_uniq;
using Parts = duckdb::vector<duck::ExpressionPointer>;

// Puts the parts in the places of $1, $2 and so on, and of $0.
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

constexpr std::string_view as_text = "udfkit_cast($0, NULL::VARCHAR)";

bool is_text_literal(const duck::ExpressionPointer* expression) {
  const auto* literal = dynamic_cast<const ConstantExpression*>(expression->get());
  return literal != nullptr && literal->value.type() == duckdb::LogicalType::VARCHAR;
}

// DuckDB would read the '007' of coalesce(n, '007') as a number. Hive makes n text.
bool apply_to_choice(duckdb::ParsedExpression& choice) {
  std::vector<duck::ExpressionPointer*> branches;
  if (auto* cases = dynamic_cast<duckdb::CaseExpression*>(&choice)) {
    for (duckdb::CaseCheck& check : cases->case_checks) branches.push_back(&check.then_expr);
    branches.push_back(&cases->else_expr);
  } else {
    for (duck::ExpressionPointer& child : choice.Cast<duckdb::OperatorExpression>().children)
      branches.push_back(&child);
  }
  if (std::erase_if(branches, is_text_literal) == 0) return false;
  for (duck::ExpressionPointer* branch : branches) wrap(*branch, as_text);
  return true;
}

bool is_plain_value(const duckdb::ParsedExpression& expression) {
  return expression.GetExpressionType() == ExpressionType::COLUMN_REF ||
         expression.GetExpressionType() == ExpressionType::VALUE_CONSTANT ||
         expression.GetExpressionType() == ExpressionType::VALUE_PARAMETER;
}

void evaluate_once(duck::ExpressionPointer& expression,
                   const std::vector<duck::ExpressionPointer*>& copies) {
  for (duck::ExpressionPointer* copy : copies) wrap(*copy, "udfkit_operand($0)");
  wrap(expression, "udfkit_once($0)");
}

// DuckDB's parser has copied the x of CASE x WHEN into each test. Such a test has no place in the
// text.
bool apply_to_case(duck::ExpressionPointer& expression) {
  const bool has_changed = apply_to_choice(*expression);
  std::vector<duck::ExpressionPointer*> copies;
  for (duckdb::CaseCheck& check : expression->Cast<duckdb::CaseExpression>().case_checks) {
    auto* test = dynamic_cast<duckdb::ComparisonExpression*>(check.when_expr.get());
    if (test == nullptr || test->GetQueryLocation().IsValid()) return has_changed;
    copies.push_back(&test->left);
  }
  if (copies.size() < 2 || is_plain_value(**copies[0]) || !(*copies[0])->Equals(**copies[1]))
    return has_changed;
  evaluate_once(expression, copies);
  return true;
}

bool apply_to_cast(duck::ExpressionPointer& expression, const Translation& translation) {
  auto& cast = expression->Cast<duckdb::CastExpression>();
  const auto* literal = dynamic_cast<const ConstantExpression*>(cast.child.get());
  const bool is_typed = translation.has_at(cast, "cast") || translation.has_at(cast, "try_cast") ||
                        translation.has_at(cast, "::");
  if (!is_typed || cast.cast_type.IsNested() || (literal != nullptr && literal->value.IsNull()))
    return false;
  Parts parts;
  parts.push_back(std::move(cast.child));
  parts.push_back(make_uniq<duckdb::CastExpression>(
      cast.cast_type, make_uniq<ConstantExpression>(duckdb::Value())));
  replace(expression, cast.try_cast ? "udfkit_try_cast($1, $2)" : "udfkit_cast($1, $2)",
          std::move(parts));
  return true;
}

// To DuckDB, & and | bind alike. To Hive, & binds tighter.
bool regroup_bit_operators(duck::ExpressionPointer& expression, const Translation& translation) {
  auto& conjunction = expression->Cast<FunctionExpression>();
  auto* left = dynamic_cast<FunctionExpression*>(conjunction.children[0].get());
  if (left == nullptr || !translation.has_at(*left, "|") || left->function_name != "|")
    return false;
  int depth = 0;
  bool is_in_text = false;
  for (auto at = left->GetQueryLocation().GetIndex();
       at < conjunction.GetQueryLocation().GetIndex(); ++at) {
    const char c = translation.sql[at];
    is_in_text ^= c == '\'';
    depth += is_in_text ? 0 : c == '(' ? 1 : c == ')' ? -1 : 0;
    if (depth < 0) return false;
  }
  duck::ExpressionPointer disjunction =
      std::exchange(conjunction.children[0], std::move(left->children[1]));
  disjunction->SetAlias(expression->GetAlias());
  expression->ClearAlias();
  left->children[1] = std::exchange(expression, std::move(disjunction));
  return true;
}

// For NOT RLIKE the parser puts the place on the NOT.
bool apply_to_rlike(duck::ExpressionPointer& expression, const Translation& translation) {
  const bool is_negated = translation.has_at(*expression, "NOT  " + std::string(rlike_operator));
  if (!is_negated && !translation.has_at(*expression, rlike_operator)) return false;
  auto* negation = dynamic_cast<duckdb::OperatorExpression*>(expression.get());
  duck::ExpressionPointer& call = negation != nullptr ? negation->children[0] : expression;
  auto* match = dynamic_cast<FunctionExpression*>(call.get());
  if (match == nullptr || match->function_name != "regexp_full_match") return false;
  replace(call, "udfkit_scalar('" + std::string(loader::built_in_prefix) + "rlike', $1, $2)",
          std::move(match->children));
  return true;
}

bool may_have_backslash(const duckdb::ParsedExpression& pattern) {
  const auto* literal = dynamic_cast<const ConstantExpression*>(&pattern);
  return literal == nullptr || literal->value.ToString().find('\\') != std::string::npos;
}

bool apply_to_operator(duck::ExpressionPointer& expression, const Translation& translation) {
  auto& call = expression->Cast<FunctionExpression>();
  const std::string& name = call.function_name;
  if (call.children.size() != 2) return false;
  if (name == "nullif" && !is_plain_value(*call.children[0])) {
    evaluate_once(expression, {call.children.data()});
    return true;
  }
  if (name == "&") return regroup_bit_operators(expression, translation);
  // A backslash escapes only _ and %.
  const std::string like =
      R"(like_escape($1, replace(replace(replace($2, '\', '\\'), '\\%', '\%'), '\\_', '\_'), '\'))";
  std::string pattern;
  if (name == "date_part" && translation.has_at(call, "extract") &&
      loader::equals_ignoring_case(call.children[0]->ToString(), "'dayofweek'"))
    pattern = "date_part($1, $2) + 1";
  if (name == "/") pattern = "udfkit_divide($1, $2)";
  if (name == "^") pattern = "xor($1, $2)";
  if (name == "||") pattern = "udfkit_text($1) || udfkit_text($2)";
  if (name == "~~" || name == "!~~") {
    wrap(call.children[0], as_text);
    pattern = std::string(name == "~~" ? "" : "NOT ") +
              (may_have_backslash(*call.children[1]) ? like : "$1 LIKE $2");
  }
  if (!pattern.empty()) replace(expression, pattern, std::move(call.children));
  return !pattern.empty();
}

}  // namespace

bool apply_hive_syntax(duck::ExpressionPointer& expression, const Translation& translation) {
  if (apply_to_rlike(expression, translation)) return true;
  switch (expression->GetExpressionType()) {
    case ExpressionType::OPERATOR_CAST: return apply_to_cast(expression, translation);
    case ExpressionType::FUNCTION: return apply_to_operator(expression, translation);
    case ExpressionType::CASE_EXPR: return apply_to_case(expression);
    case ExpressionType::OPERATOR_COALESCE: return apply_to_choice(*expression);
    case ExpressionType::ARRAY_EXTRACT:
      replace(expression, "udfkit_subscript($1, $2)",
              std::move(expression->Cast<duckdb::OperatorExpression>().children));
      return true;
    case ExpressionType::ARRAY_SLICE:
      throw BinderException(
          "subscripts count from 0 here, and have no slices; list_slice counts from 1");
    default: return false;
  }
}

void apply_hive_conversion(duckdb::SQLStatement& statement) {
  auto* alter = dynamic_cast<duckdb::AlterStatement*>(&statement);
  auto* change =
      alter != nullptr ? dynamic_cast<duckdb::ChangeColumnTypeInfo*>(alter->info.get()) : nullptr;
  if (change == nullptr || change->target_type != duckdb::LogicalType::VARCHAR) return;
  if (auto* cast = dynamic_cast<duckdb::CastExpression*>(change->expression.get()))
    wrap(cast->child, "udfkit_text($0)");
}

bool apply_hive_printing(duck::ExpressionPointer& output) {
  const auto* call = dynamic_cast<const FunctionExpression*>(output.get());
  const bool may_be_computed = call != nullptr
                                   ? call->function_name != "unnest"
                                   : output->GetExpressionType() == ExpressionType::CASE_EXPR;
  if (!may_be_computed || !output->IsScalar() || output->HasParameter()) return false;
  wrap(output, "udfkit_shortest($0)");
  return true;
}

bool apply_hive_name(duck::ExpressionPointer& call) {
  auto* window = dynamic_cast<duckdb::WindowExpression*>(call.get());
  auto* plain = dynamic_cast<FunctionExpression*>(call.get());
  const std::string name =
      loader::to_lower(window != nullptr ? window->function_name : plain->function_name);
  const HiveName* shared = find_hive_name(name);
  if (shared != nullptr && shared->treatment == HiveName::Treatment::Refused) {
    throw BinderException(
        *call, "Hive's %s %s, and is not available; duckdb.%s(...) is DuckDB's, which differs",
        name, std::string(shared->text), name);
  }
  const bool takes_text_as_number =
      name == "sum" || name == "abs" || name == "pow" || name == "power" || name == "exp";
  for (duck::ExpressionPointer& argument : window != nullptr ? window->children : plain->children) {
    if (takes_text_as_number) wrap(argument, "udfkit_number($0)");
  }
  if (shared == nullptr || shared->treatment != HiveName::Treatment::Expression)
    return takes_text_as_number;
  const bool wraps = shared->text.find("$0") != std::string_view::npos;
  const auto count = static_cast<std::size_t>(std::ranges::count(shared->text, '$'));
  if (!wraps && (plain == nullptr || plain->children.size() != count))
    throw BinderException(*call, "%s is a scalar function of %llu argument(s)", name, count);
  replace(call, shared->text, wraps ? Parts() : std::move(plain->children));
  return true;
}

}  // namespace udfkit::shell
