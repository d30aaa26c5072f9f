#include "shell/sql/tree/used_names.hpp"

#include <deque>
#include <duckdb/parser/expression/list.hpp>
#include <duckdb/parser/tableref/list.hpp>
#include <set>

#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

class NameFinder final : public duck::Walker {
 public:
  void tell_readers() const {
    for (const auto& [call, scope] : readers_) {
      auto& arguments = call->function->Cast<duckdb::FunctionExpression>().children;
      arguments.push_back(duckdb::make_uniq<duckdb::ConstantExpression>(
          duckdb::Value::LIST(duckdb::LogicalType::VARCHAR, names_for(*call, *scope))));
      arguments.back()->SetAlias("names_used");
    }
  }

 private:
  // One SELECT. With a star it passes its columns on, so that any name of the statement may be one.
  struct Scope {
    bool has_star = false;
  };

  struct Use {
    std::string qualifier;
    std::string name;
    const Scope* scope;
  };

  duckdb::vector<duckdb::Value> names_for(const duckdb::TableFunctionRef& call,
                                          const Scope& scope) const {
    // With names of its own for the columns, the query uses none of the file's.
    if (!call.column_name_alias.empty()) return {};
    std::set<std::string> names;
    for (const Use& use : uses_) {
      const bool is_in_reach =
          (use.scope == &scope || scope.has_star) && !table_names_.contains(use.qualifier);
      if (use.qualifier.empty()
              ? is_in_reach && !output_aliases_.contains(use.name)
              : is_in_reach || loader::equals_ignoring_case(use.qualifier, call.alias))
        names.insert(use.name);
    }
    return {names.begin(), names.end()};
  }

  void visit_select(duckdb::SelectNode& select) override {
    Scope* const outer = std::exchange(scope_, &scopes_.emplace_back());
    Walker::visit_select(select);
    scope_ = outer;
  }

  void visit_expression(duck::ExpressionPointer& expression) override {
    if (const auto* column = dynamic_cast<duckdb::ColumnRefExpression*>(expression.get())) {
      uses_.push_back(
          {column->IsQualified() ? loader::to_lower(column->column_names.end()[-2]) : "",
           loader::to_lower(column->GetColumnName()), scope_});
    }
    scope_->has_star |= expression->GetExpressionClass() == duckdb::ExpressionClass::STAR;
    Walker::visit_expression(expression);
  }

  // In `max(n) AS n`, n is a column as well.
  void visit_output(duck::ExpressionPointer& expression) override {
    const std::string alias = loader::to_lower(expression->GetAlias());
    walk(expression);
    if (std::ranges::count(uses_, alias, &Use::name) == 0) output_aliases_.insert(alias);
  }

  void visit_table(duck::TablePointer& table) override {
    if (auto* call = dynamic_cast<duckdb::TableFunctionRef*>(table.get())) {
      const std::string& name = call->function->Cast<duckdb::FunctionExpression>().function_name;
      if (name == "csv_file" || name == "json_file") readers_.emplace_back(call, scope_);
      if (!call->alias.empty()) table_names_.insert(loader::to_lower(call->alias));
    } else if (const auto* named = dynamic_cast<duckdb::BaseTableRef*>(table.get())) {
      if (!subquery_names_.contains(loader::to_lower(named->table_name)))
        table_names_.insert(
            loader::to_lower(named->alias.empty() ? named->table_name : named->alias));
    } else if (const auto* join = dynamic_cast<duckdb::JoinRef*>(table.get())) {
      for (const std::string& name : join->using_columns)
        uses_.push_back({"", loader::to_lower(name), scope_});
    }
    Walker::visit_table(table);
  }

  void visit_subquery_name(const std::string& name) override {
    subquery_names_.insert(loader::to_lower(name));
  }

  std::deque<Scope> scopes_{Scope()};
  Scope* scope_ = &scopes_.front();
  std::vector<Use> uses_;
  std::set<std::string> output_aliases_;
  std::set<std::string> subquery_names_;
  std::set<std::string> table_names_;  // Of what is no subquery.
  std::vector<std::pair<duckdb::TableFunctionRef*, const Scope*>> readers_;
};

}  // namespace

void tell_readers_of_names(duckdb::SQLStatement& statement) {
  NameFinder finder;
  finder.walk(statement);
  finder.tell_readers();
}

}  // namespace udfkit::shell
