#include "shell/sql/tree/macro.hpp"

#include <duckdb/common/exception/binder_exception.hpp>
#include <duckdb/parser/expression/list.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <span>

#include "shell/sql/tree/patterns.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

// Macros that each call the one before twice would double in size with every one.
constexpr std::size_t most_parts = 100'000;

// DuckDB ignores the length of a type of text.
std::string conversion_to(const std::string& type) {
  std::string cast = "udfkit_argument($0, NULL::" + type + ")";
  const auto with_length = [&](const std::string& function) {
    return function + "(" + cast + ", " + type.substr(type.find('(') + 1);
  };
  if (!type.ends_with(')')) return cast;
  if (type.starts_with("varchar(")) return with_length("main.left");
  if (type.starts_with("char(")) return "CAST(" + with_length("udfkit_char") + " AS VARCHAR)";
  return cast;
}

}  // namespace

Macro::Macro(std::string name, std::vector<Parameter> parameters, duck::ExpressionPointer body)
    : name_(std::move(name)), parameters_(std::move(parameters)), body_(std::move(body)) {
  std::vector<bool> are_used(parameters_.size());
  mark_parameters(body_, are_used);
  for (std::size_t index = 0; index < parameters_.size(); ++index) {
    if (!are_used[index]) {
      throw duckdb::BinderException("the macro %s does not use its parameter %s", name_,
                                    parameters_[index].name);
    }
  }
}

void Macro::mark_parameters(duck::ExpressionPointer& part, std::vector<bool>& are_used) {
  using enum duckdb::ExpressionClass;
  if (++part_count_ > most_parts)
    throw duckdb::BinderException("the macro %s is too large, with the macros that it calls",
                                  name_);
  const duckdb::ExpressionClass kind = part->GetExpressionClass();
  if (kind == COLUMN_REF) return mark_parameter(part, are_used);
  if (kind == SUBQUERY || kind == WINDOW || kind == LAMBDA || kind == PARAMETER || kind == STAR)
    throw duckdb::BinderException(*part, "a macro holds no subquery, window, lambda, ? or *");
  duckdb::ParsedExpressionIterator::EnumerateChildren(
      *part, [&](duck::ExpressionPointer& child) { mark_parameters(child, are_used); });
}

void Macro::mark_parameter(duck::ExpressionPointer& column, std::vector<bool>& are_used) const {
  const auto names = column->Cast<duckdb::ColumnRefExpression>().column_names;
  const std::string first = loader::to_lower(names[0]);
  const auto parameter = std::ranges::find(parameters_, first, &Parameter::name);
  if (parameter == parameters_.end()) {
    // To DuckDB's parser these two are columns.
    if (first == "current_date") return replace(column, "main.current_date()", {});
    if (first == "current_timestamp") return replace(column, "get_current_timestamp()", {});
    throw duckdb::BinderException(*column, "the macro %s has no parameter %s", name_, names[0]);
  }
  const auto index = static_cast<std::size_t>(parameter - parameters_.begin());
  are_used[index] = true;
  replace(column, "udfkit_parameter(" + std::to_string(index) + ", NULL::" + parameter->type + ")",
          {});
  for (const std::string& field : std::span(names).subspan(1))
    wrap(column, "struct_extract($0, " + loader::in_quotes(field, '\'') + ")");
}

void Macro::expand(duck::ExpressionPointer& call) const {
  auto* plain = dynamic_cast<duckdb::FunctionExpression*>(call.get());
  if (plain == nullptr || plain->distinct || plain->filter || !plain->order_bys->orders.empty()) {
    throw duckdb::BinderException(
        *call, "%s is a macro, and takes no DISTINCT, FILTER, ORDER BY or OVER", name_);
  }
  if (plain->children.size() != parameters_.size()) {
    throw duckdb::BinderException(*call, "the macro %s takes %llu argument(s), but got %llu", name_,
                                  parameters_.size(), plain->children.size());
  }
  Parts parts = parts_of(copy_body());
  move_to(*parts[0], call->GetQueryLocation());
  for (std::size_t index = 0; index < parameters_.size(); ++index) {
    wrap(plain->children[index], conversion_to(parameters_[index].type));
    parts.push_back(std::move(plain->children[index]));
  }
  replace_by_call(call, "udfkit_macro", std::move(parts));
}

}  // namespace udfkit::shell
