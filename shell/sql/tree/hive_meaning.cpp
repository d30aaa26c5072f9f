#include "shell/sql/tree/hive_meaning.hpp"

#include <duckdb/common/exception/binder_exception.hpp>
#include <duckdb/parser/expression/list.hpp>
#include <duckdb/parser/parsed_data/alter_table_info.hpp>
#include <duckdb/parser/statement/alter_statement.hpp>

#include <span>

#include "calls/dispatchers.hpp"
#include "shell/sql/hive_names.hpp"
#include "shell/sql/tree/patterns.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

using duckdb::BinderException;
using duckdb::ConstantExpression;
using duckdb::ExpressionType;
using duckdb::FunctionExpression;
using duckdb::make_uniq;

constexpr std::string_view as_text = "udfkit_cast($0, NULL::VARCHAR)";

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
    wrap(call.children[0], "udfkit_operand($0)");
    wrap(expression, "udfkit_once($0)");
    return true;
  }
  if (name == "&") return regroup_bit_operators(expression, translation);
  // A backslash escapes only _ and %.
  const std::string like =
      R"(like_escape($1, replace(replace(replace($2, '\', '\\'), '\\%', '\%'), '\\_', '\_'), '\'))";
  std::string pattern;
  if (name == "date_part" && translation.has_at(call, "extract"))
    pattern = "udfkit_extract($1, $2)";
  if (name == "DIV") pattern = "udfkit_quotient($1, $2)";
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

constexpr std::string_view functions_of_numbers[] = {
    "abs",   "atan",    "cos",        "covar_pop", "covar_samp", "degrees",  "exp", "mod", "pow",
    "power", "radians", "regr_count", "regr_sxx",  "regr_sxy",   "regr_syy", "sin", "sum", "tan"};

// For a FunctionExpression or a WindowExpression.
template <class Call>
bool apply_to_aggregate(Call& call, const std::string& name) {
  Parts& arguments = call.children;
  if (name == "count" && arguments.size() > 1) {
    arguments = parts_of(make_uniq<FunctionExpression>("udfkit_row", std::move(arguments)));
    return true;
  }
  if ((name != "regr_avgx" && name != "regr_avgy") || arguments.size() != 2) return false;
  // These are avg, so that decimals stay decimals.
  duck::ExpressionPointer averaged = make_uniq<ConstantExpression>(duckdb::Value());
  replace(averaged, name == "regr_avgx" ? "if($1 IS NULL, NULL, $2)" : "if($2 IS NULL, NULL, $1)",
          std::move(arguments));
  arguments = parts_of(make_uniq<ConstantExpression>(std::string(loader::built_in_prefix) + "avg"),
                       std::move(averaged));
  call.function_name = duck::aggregate_dispatcher;
  return true;
}

}  // namespace

void restore_operator(duckdb::ParsedExpression& expression, const Translation& translation) {
  auto* call = dynamic_cast<FunctionExpression*>(&expression);
  if (call == nullptr || !call->is_operator) return;
  if (translation.has_at(*call, div_operator)) call->function_name = "DIV";
  if (translation.has_at(*call, complement_operator)) call->function_name = "~";
}

bool apply_hive_syntax(duck::ExpressionPointer& expression, const Translation& translation) {
  if (apply_to_rlike(expression, translation)) return true;
  switch (expression->GetExpressionType()) {
    case ExpressionType::OPERATOR_CAST: return apply_to_cast(expression, translation);
    case ExpressionType::FUNCTION: return apply_to_operator(expression, translation);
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
  if (call == nullptr || call->function_name == "unnest" || !output->IsScalar() ||
      output->HasParameter())
    return false;
  wrap(output, "udfkit_shortest($0)");
  return true;
}

void apply_to_chars(duck::ExpressionPointer& call, const std::string& name) {
  constexpr std::string_view char_makers[] = {"concat", "lcase", "lower", "ucase", "upper"};
  if (name == "hash" || name.starts_with("mask") || name == "printf") {
    const auto arguments = std::span(call->Cast<FunctionExpression>().children).subspan(1);
    for (duck::ExpressionPointer& argument : arguments)
      wrap(argument, name == "printf" ? "udfkit_padded($0)" : "udfkit_no_char($0)");
  }
  if (std::ranges::count(char_makers, name) > 0) wrap(call, "udfkit_of_chars($0)");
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
  if (window != nullptr ? apply_to_aggregate(*window, name) : apply_to_aggregate(*plain, name))
    return true;
  if (std::ranges::count(floor_functions, name) > 0 && plain != nullptr &&
      plain->children.size() == 1) {
    replace(call, "CAST(date_trunc('" + name.substr(6) + "', $1) AS TIMESTAMP)",
            std::move(plain->children));
    return true;
  }
  const bool takes_text_as_number = std::ranges::count(functions_of_numbers, name) > 0;
  Parts& arguments = window != nullptr ? window->children : plain->children;
  if (name == "max" && arguments.size() == 1) wrap(arguments[0], "udfkit_keyed($0)");
  for (duck::ExpressionPointer& argument : arguments) {
    if (takes_text_as_number)
      wrap(argument, name == "sum" ? "udfkit_summand($0)" : "udfkit_number($0)");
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
