#include "shell/sql/tree/rewrite.hpp"

#include <duckdb/parser/expression/constant_expression.hpp>
#include <duckdb/parser/expression/star_expression.hpp>
#include <duckdb/parser/expression/window_expression.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/statement/call_statement.hpp>
#include <duckdb/parser/statement/create_statement.hpp>
#include <duckdb/parser/tableref/emptytableref.hpp>
#include <duckdb/parser/tableref/joinref.hpp>
#include <set>

#include "calls/dispatchers.hpp"
#include "shell/sql/tree/conversions.hpp"
#include "shell/sql/tree/hive_meaning.hpp"
#include "shell/sql/tree/patterns.hpp"
#include "shell/sql/tree/table_calls.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

using duckdb::BinderException;
using duckdb::FunctionExpression;
using duckdb::JoinRef;
using loader::FunctionKind;

constexpr std::string_view engine_schema = "duckdb";

std::string unmarked(const std::string& name) {
  return name.substr(name.starts_with(mark) ? mark.size() : 0);
}

JoinRef* as_cross_join(duckdb::TableRef& table) {
  auto* join = dynamic_cast<JoinRef*>(&table);
  return join != nullptr && join->ref_type == duckdb::JoinRefType::CROSS ? join : nullptr;
}

class OperatorRestorer final : public duck::Walker {
 public:
  explicit OperatorRestorer(const Translation& translation) : translation_(translation) {}

  void walk_body(duck::ExpressionPointer& body) { walk(body); }

 private:
  void visit_expression(duck::ExpressionPointer& expression) override {
    restore_operator(*expression, translation_);
    Walker::visit_expression(expression);
  }

  const Translation& translation_;
};

class CallRewriter final : public duck::Walker {
 public:
  // In any statement but a plain query, a SELECT may end up inside another.
  CallRewriter(const Translation& translation, const Callables& callables, bool is_query)
      : translation_(translation),
        session_(callables.session),
        macros_(callables.macros),
        has_function_(callables.has_function),
        select_depth_(is_query ? 0 : 1) {}

  void walk_body(duck::ExpressionPointer& body) {
    is_in_macro_ = true;
    walk(body);
  }

 private:
  void visit_output(duck::ExpressionPointer& expression) override {
    bool has_star = false;
    duckdb::ParsedExpressionIterator::VisitExpression<duckdb::StarExpression>(
        *expression, [&](const auto&) { has_star = true; });
    const bool needs_name = expression->GetAlias().empty() && !has_star;
    std::string typed = needs_name ? expression->ToString() : "";
    const std::size_t calls_before = rewritten_names_.size();
    const std::size_t changes_before = changes_;
    walk(expression);
    if (select_depth_ == 1 && !has_star && apply_hive_printing(expression)) ++changes_;
    if (!needs_name || (rewritten_names_.size() == calls_before && changes_ == changes_before))
      return;
    for (const auto& [parsed, name] : std::span(rewritten_names_).subspan(calls_before)) {
      typed = duckdb::StringUtil::Replace(typed, '"' + parsed + "\"(", name + "(");
    }
    expression->SetAlias(typed);
  }

  void visit_expression(duck::ExpressionPointer& expression) override {
    const bool is_option = options_.erase(expression.get()) > 0;
    Walker::visit_expression(expression);
    if (const Macro* macro = find_macro(*expression)) {
      if (const auto* call = dynamic_cast<FunctionExpression*>(expression.get()))
        rewritten_names_.emplace_back(call->function_name, unmarked(call->function_name));
      macro->expand(expression);
    } else if (apply_hive_syntax(expression, translation_) || convert_in_choice(expression) ||
               (!is_option && !is_in_definition_ && convert_in_operator(expression))) {
      ++changes_;
    } else if (auto* call = dynamic_cast<FunctionExpression*>(expression.get())) {
      visit_call(expression, *call);
    } else if (auto* window = dynamic_cast<duckdb::WindowExpression*>(expression.get())) {
      if (!dispatch(*window, true)) apply_name(expression, *window);
    }
  }

  void visit_call(duck::ExpressionPointer& expression, FunctionExpression& call) {
    const auto function = find(call);
    const std::string built_in = function && function->is_built_in ? function->name : "";
    // Without a seed it needs no order, and so can run on all threads.
    if (built_in == "rand" && call.children.empty()) {
      call.function_name = "random";
      return void(++changes_);
    }
    if (built_in == "unix_timestamp" && call.children.empty())
      call.children.push_back(
          duckdb::make_uniq<FunctionExpression>("get_current_timestamp", Parts()));
    const bool is_like_aggregate = call.distinct || call.filter || !call.order_bys->orders.empty();
    if (!dispatch(call, is_like_aggregate)) return apply_name(expression, call);
    apply_to_chars(expression, built_in);
  }

  // In a call of one of DuckDB's table functions, `name = value` is no comparison.
  void note_options(const duckdb::ParsedExpression& table_call) {
    for (const auto& argument : table_call.Cast<FunctionExpression>().children) {
      if (argument->GetExpressionType() == duckdb::ExpressionType::COMPARE_EQUAL)
        options_.insert(argument.get());
    }
  }

  template <class Call>
  void apply_name(duck::ExpressionPointer& expression, const Call& call) {
    if (call.schema.empty() && translation_.has_at(call, call.function_name) &&
        apply_hive_name(expression))
      ++changes_;
  }

  void visit_order(duckdb::OrderByNode& order) override {
    if (order.null_order != duckdb::OrderByNullType::ORDER_DEFAULT) return;
    order.null_order = order.type == duckdb::OrderType::DESCENDING
                           ? duckdb::OrderByNullType::NULLS_LAST
                           : duckdb::OrderByNullType::NULLS_FIRST;
  }

  void visit_statement(duckdb::SQLStatement& statement) override {
    const auto* create = dynamic_cast<duckdb::CreateStatement*>(&statement);
    is_in_index_ = create != nullptr && create->info->type == duckdb::CatalogType::INDEX_ENTRY;
    is_in_definition_ =
        statement.type == duckdb::StatementType::ALTER_STATEMENT ||
        (create != nullptr && create->info->type != duckdb::CatalogType::MACRO_ENTRY);
    if (const auto* call = dynamic_cast<duckdb::CallStatement*>(&statement))
      note_options(*call->function);
    Walker::visit_statement(statement);
  }

  void visit_select(duckdb::SelectNode& select) override {
    if (select.select_list.size() == 1) {
      if (const auto name = table_function_name(*select.select_list[0]))
        move_into_from_clause(select, *name);
    }
    if (select.aggregate_handling == duckdb::AggregateHandling::FORCE_AGGREGATES) {
      for (const duck::ExpressionPointer& output : select.select_list) refuse_dropped_key(*output);
    }
    is_in_definition_ = false;
    ++select_depth_;
    Walker::visit_select(select);
    --select_depth_;
  }

  bool changes_by_row(const duckdb::ParsedExpression& expression) const {
    bool changes = false;
    if (const Macro* macro = find_macro(expression)) {
      changes = macro->is_volatile;
    } else if (const auto* call = dynamic_cast<const FunctionExpression*>(&expression)) {
      const auto function = find(*call);
      changes = call->function_name == "random" ||
                (function && (function->info->is_stateful || !function->info->is_deterministic));
    }
    duckdb::ParsedExpressionIterator::EnumerateChildren(
        expression,
        [&](const duckdb::ParsedExpression& child) { changes = changes || changes_by_row(child); });
    return changes;
  }

  // To GROUP BY ALL, an expression without a column is a constant.
  void refuse_dropped_key(const duckdb::ParsedExpression& output) const {
    if (output.IsScalar() && changes_by_row(output))
      throw loader::Error("GROUP BY ALL would leave out " + output.GetName() +
                          ", which uses no column; list the keys");
  }

  void visit_table(duck::TablePointer& table) override {
    JoinRef* join = as_cross_join(*table);
    if (join != nullptr) regroup_around_view(*join);
    if (join != nullptr && is_view(*join->right)) {
      walk(join->left);
      table = dispatch_view(std::move(join->left), join->right);
    } else if (is_view(*table)) {
      table = dispatch_view(duckdb::make_uniq<duckdb::EmptyTableRef>(), table);
    } else {
      if (const auto* call = dynamic_cast<duckdb::TableFunctionRef*>(table.get()))
        note_options(*call->function);
      Walker::visit_table(table);
    }
  }

  duck::TablePointer dispatch_view(duck::TablePointer input, duck::TablePointer& table) {
    Walker::visit_table(table);
    auto& view = table->Cast<duckdb::TableFunctionRef>();
    duckdb::Value& name = view.function->Cast<FunctionExpression>()
                              .children[0]
                              ->Cast<duckdb::ConstantExpression>()
                              .value;
    if (const auto function = session_.find_function(name.ToString())) name = function->full_name;
    return dispatch_lateral_view(std::move(input), view);
  }

  // `a, b LATERAL VIEW v` is parsed as a × (b × v), but the view is to see a too.
  void regroup_around_view(JoinRef& join) {
    JoinRef* inner = as_cross_join(*join.right);
    if (inner == nullptr || !is_view(*inner->right)) return;
    duck::TablePointer view = std::exchange(inner->right, std::move(inner->left));
    inner->left = std::move(join.left);
    join.left = std::exchange(join.right, std::move(view));
  }

  // Marks a table function that is called in DuckDB's own way, so that it is one too.
  bool is_view(duckdb::TableRef& table) const {
    if (auto* call = dynamic_cast<duckdb::TableFunctionRef*>(&table);
        call != nullptr && !is_lateral_view(table)) {
      auto& function = call->function->Cast<FunctionExpression>();
      if (const auto name = table_function_name(function)) {
        if (call->alias.empty()) call->alias = function.function_name;
        mark_as_lateral_view(function, *name);
      }
      if (loader::equals_ignoring_case(function.schema, engine_schema))
        function.schema = DEFAULT_SCHEMA;
    }
    return is_lateral_view(table);
  }

  std::optional<std::string> table_function_name(const duckdb::ParsedExpression& expression) const {
    const auto* call = dynamic_cast<const FunctionExpression*>(&expression);
    const auto function = call != nullptr && !find_macro(*call) ? find(*call) : std::nullopt;
    return function && function->info->kind == FunctionKind::Table
               ? std::optional(function->full_name)
               : std::nullopt;
  }

  // Returns whether it is one of the session's functions.
  template <class Call>
  bool dispatch(Call& call, bool is_like_aggregate) {
    if (loader::equals_ignoring_case(call.schema, engine_schema)) {
      call.schema = DEFAULT_SCHEMA;
      return false;
    }
    const std::optional<loader::Function> function = find(call);
    if (!function) {
      require_qualified_function(call);
      return false;
    }
    if (is_in_index_ && !function->is_built_in)
      throw BinderException(call,
                            "an index cannot call %s, since its keys would not follow a new build",
                            function->name);
    const FunctionKind kind = function->info->kind;
    if (kind == FunctionKind::Table) {
      throw BinderException(call,
                            "%s is a table function: it must be the only expression of a SELECT, "
                            "or stand in a LATERAL VIEW",
                            function->name);
    }
    if (kind == FunctionKind::Scalar && is_like_aggregate) {
      throw BinderException(
          call, "%s is a scalar function, and takes no DISTINCT, FILTER, ORDER BY or OVER",
          function->name);
    }
    rewritten_names_.emplace_back(call.function_name,
                                  function->name.substr(function->name.find('.') + 1));
    call.schema.clear();
    call.function_name = kind == FunctionKind::Scalar ? duck::scalar_dispatcher
                         : call.distinct              ? duck::distinct_dispatcher
                                                      : duck::aggregate_dispatcher;
    const std::string_view prefix =
        is_in_macro_ && function->is_built_in ? loader::built_in_prefix : "";
    call.children.insert(call.children.begin(), duckdb::make_uniq<duckdb::ConstantExpression>(
                                                    std::string(prefix) + function->full_name));
    return true;
  }

  const Macro* find_macro(const duckdb::ParsedExpression& expression) const {
    const auto named = [&](const auto* call) -> const Macro* {
      if (call == nullptr || !call->schema.empty() ||
          !translation_.has_at(*call, call->function_name))
        return nullptr;
      const auto macro = macros_.find(loader::to_lower(unmarked(call->function_name)));
      return macro != macros_.end() ? &macro->second : nullptr;
    };
    const auto* window = dynamic_cast<const duckdb::WindowExpression*>(&expression);
    return window != nullptr ? named(window)
                             : named(dynamic_cast<const FunctionExpression*>(&expression));
  }

  template <class Call>
  std::optional<loader::Function> find(const Call& call) const {
    if (call.function_name.starts_with(mark))
      return session_.find_function(unmarked(call.function_name));
    if (!call.catalog.empty() ||
        !translation_.has_at(call, call.schema.empty() ? call.function_name : call.schema))
      return std::nullopt;
    if (call.schema.empty()) return session_.find_function(call.function_name);
    return session_.find_function(database_of(call.schema) + "." + call.function_name);
  }

  static std::string database_of(const std::string& schema) {
    return schema == DEFAULT_SCHEMA ? std::string(loader::default_database) : schema;
  }

  // DuckDB would read an `s.f(x)` that it lacks as f(s, x).
  template <class Call>
  void require_qualified_function(const Call& call) const {
    if (call.schema.empty() || has_function_(call.catalog, call.schema, call.function_name) ||
        !translation_.has_at(call, call.catalog.empty() ? call.schema : call.catalog))
      return;
    throw loader::Error(
        session_.explain_unknown(database_of(call.schema) + "." + call.function_name));
  }

  const Translation& translation_;
  const loader::Session& session_;
  const MacroMap& macros_;
  const HasFunction& has_function_;
  int select_depth_;
  std::size_t changes_ = 0;
  bool is_in_index_ = false;
  bool is_in_macro_ = false;
  // Hive has no defaults, checks or indexes on expressions, so their operators stay DuckDB's.
  bool is_in_definition_ = false;
  std::set<const duckdb::ParsedExpression*> options_;
  std::vector<std::pair<std::string, std::string>> rewritten_names_;  // As parsed, and as typed.
};

}  // namespace

void rewrite_calls(duckdb::SQLStatement& statement, const Translation& translation,
                   const Callables& callables) {
  OperatorRestorer(translation).walk(statement);
  CallRewriter(translation, callables, statement.type == duckdb::StatementType::SELECT_STATEMENT)
      .walk(statement);
  apply_hive_conversion(statement);
}

void rewrite_body(duck::ExpressionPointer& body, const Translation& translation,
                  const Callables& callables) {
  OperatorRestorer(translation).walk_body(body);
  CallRewriter(translation, callables, false).walk_body(body);
}

}  // namespace udfkit::shell
