#include "parsed/walker.hpp"

#include <duckdb/function/scalar_macro_function.hpp>
#include <duckdb/function/table_macro_function.hpp>
#include <duckdb/parser/constraints/check_constraint.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/expression/subquery_expression.hpp>
#include <duckdb/parser/expression/window_expression.hpp>
#include <duckdb/parser/parsed_data/alter_table_info.hpp>
#include <duckdb/parser/parsed_data/create_index_info.hpp>
#include <duckdb/parser/parsed_data/create_macro_info.hpp>
#include <duckdb/parser/parsed_data/create_table_info.hpp>
#include <duckdb/parser/parsed_data/create_type_info.hpp>
#include <duckdb/parser/parsed_data/create_view_info.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/query_node/list.hpp>
#include <duckdb/parser/statement/list.hpp>
#include <duckdb/parser/statement/merge_into_statement.hpp>
#include <duckdb/parser/statement/multi_statement.hpp>
#include <duckdb/parser/tableref/list.hpp>

namespace udfkit::duck {

using duckdb::ParsedExpressionIterator;
using duckdb::StatementType;

void Walker::visit_statement(duckdb::SQLStatement& statement) {
  switch (statement.type) {
    case StatementType::SELECT_STATEMENT:
      return walk(statement.Cast<duckdb::SelectStatement>().node);
    case StatementType::CREATE_STATEMENT:
      return walk(statement.Cast<duckdb::CreateStatement>().info);
    case StatementType::ALTER_STATEMENT: return walk(statement.Cast<duckdb::AlterStatement>().info);
    case StatementType::COPY_STATEMENT:
      return walk(statement.Cast<duckdb::CopyStatement>().info->select_statement);
    case StatementType::EXPLAIN_STATEMENT:
      return walk(statement.Cast<duckdb::ExplainStatement>().stmt);
    case StatementType::PREPARE_STATEMENT:
      return walk(statement.Cast<duckdb::PrepareStatement>().statement);
    case StatementType::MULTI_STATEMENT:
      return walk(statement.Cast<duckdb::MultiStatement>().statements);
    case StatementType::CALL_STATEMENT:
      return walk(statement.Cast<duckdb::CallStatement>()
                      .function->Cast<duckdb::FunctionExpression>()
                      .children);
    case StatementType::EXECUTE_STATEMENT:
      for (auto& [name, value] : statement.Cast<duckdb::ExecuteStatement>().named_values)
        walk(value);
      return;
    case StatementType::SET_STATEMENT:
      if (auto* set = dynamic_cast<duckdb::SetVariableStatement*>(&statement)) walk(set->value);
      return;
    default: return walk_change(statement);
  }
}

void Walker::walk_change(duckdb::SQLStatement& statement) {
  if (auto* insert = dynamic_cast<duckdb::InsertStatement*>(&statement)) {
    walk_all(insert->cte_map, insert->select_statement);
    if (insert->on_conflict_info)
      walk_all(insert->on_conflict_info->set_info, insert->on_conflict_info->condition);
    walk_outputs(insert->returning_list);
  } else if (auto* update = dynamic_cast<duckdb::UpdateStatement*>(&statement)) {
    walk_all(update->cte_map, update->table, update->from_table, update->set_info);
    walk_outputs(update->returning_list);
  } else if (auto* deletion = dynamic_cast<duckdb::DeleteStatement*>(&statement)) {
    walk_all(deletion->cte_map, deletion->table, deletion->using_clauses, deletion->condition);
    walk_outputs(deletion->returning_list);
  } else if (auto* merge = dynamic_cast<duckdb::MergeIntoStatement*>(&statement)) {
    walk_all(merge->cte_map, merge->target, merge->source, merge->join_condition);
    for (auto& [when, actions] : merge->actions) {
      for (auto& action : actions)
        walk_all(action->condition, action->update_info, action->expressions);
    }
    walk_outputs(merge->returning_list);
  }
}

void Walker::walk(duckdb::CreateInfo& create) {
  if (auto* view = dynamic_cast<duckdb::CreateViewInfo*>(&create)) return walk(view->query);
  if (auto* type = dynamic_cast<duckdb::CreateTypeInfo*>(&create)) return walk(type->query);
  if (auto* index = dynamic_cast<duckdb::CreateIndexInfo*>(&create))
    return walk_all(index->expressions, index->parsed_expressions);
  if (auto* table = dynamic_cast<duckdb::CreateTableInfo*>(&create)) {
    walk(table->query);
    for (duckdb::idx_t column = 0; column < table->columns.LogicalColumnCount(); ++column) {
      walk(table->columns.GetColumnMutable(duckdb::LogicalIndex(column)));
    }
    for (auto& constraint : table->constraints) {
      if (auto* check = dynamic_cast<duckdb::CheckConstraint*>(constraint.get()))
        walk(check->expression);
    }
  } else if (auto* macros = dynamic_cast<duckdb::CreateMacroInfo*>(&create)) {
    for (auto& macro : macros->macros) {
      if (auto* scalar = dynamic_cast<duckdb::ScalarMacroFunction*>(macro.get()))
        walk(scalar->expression);
      if (auto* query = dynamic_cast<duckdb::TableMacroFunction*>(macro.get()))
        walk(query->query_node);
    }
  }
}

void Walker::walk(duckdb::AlterInfo& alter) {
  if (auto* add = dynamic_cast<duckdb::AddColumnInfo*>(&alter)) walk(add->new_column);
  if (auto* change = dynamic_cast<duckdb::ChangeColumnTypeInfo*>(&alter)) walk(change->expression);
  if (auto* set = dynamic_cast<duckdb::SetDefaultInfo*>(&alter)) walk(set->expression);
}

void Walker::walk(duckdb::ColumnDefinition& column) {
  if (column.Generated()) {
    // There is no setter for it that does not wrap it in one more cast.
    ExpressionPointer expression = column.GeneratedExpression().Copy();
    walk(expression);
    duckdb::ColumnDefinition rewritten(column.Name(), column.Type(), std::move(expression),
                                       column.Category());
    rewritten.SetOid(column.Oid());
    rewritten.SetStorageOid(column.StorageOid());
    column = std::move(rewritten);
  } else if (column.HasDefaultValue()) {
    ExpressionPointer expression = column.DefaultValue().Copy();
    walk(expression);
    column.SetDefaultValue(std::move(expression));
  }
}

void Walker::walk(duckdb::UpdateSetInfo& update) { walk_all(update.condition, update.expressions); }

void Walker::walk(duckdb::CommonTableExpressionMap& ctes) {
  for (auto& [name, cte] : ctes.map) {
    visit_subquery_name(name);
    walk(cte->query);
  }
}

void Walker::walk(duckdb::QueryNode& node) {
  walk(node.cte_map);
  if (auto* select = dynamic_cast<duckdb::SelectNode*>(&node)) visit_select(*select);
  if (auto* set = dynamic_cast<duckdb::SetOperationNode*>(&node)) walk_all(set->left, set->right);
  if (auto* recursive = dynamic_cast<duckdb::RecursiveCTENode*>(&node))
    walk_all(recursive->left, recursive->right);
  if (auto* cte = dynamic_cast<duckdb::CTENode*>(&node)) walk_all(cte->query, cte->child);
  for (auto& modifier : node.modifiers) {
    if (auto* order = dynamic_cast<duckdb::OrderModifier*>(modifier.get()))
      walk_orders(order->orders);
  }
  ParsedExpressionIterator::EnumerateQueryNodeModifiers(
      node, [this](ExpressionPointer& part) { walk(part); });
}

void Walker::visit_select(duckdb::SelectNode& select) {
  walk_outputs(select.select_list);
  walk_all(select.from_table, select.where_clause, select.groups.group_expressions, select.having,
           select.qualify);
}

void Walker::walk_orders(duckdb::vector<duckdb::OrderByNode>& orders) {
  for (duckdb::OrderByNode& order : orders) visit_order(order);
}

void Walker::walk_outputs(duckdb::vector<ExpressionPointer>& outputs) {
  for (ExpressionPointer& output : outputs) visit_output(output);
}

void Walker::walk(TablePointer& table) {
  if (table) visit_table(table);
}

void Walker::visit_table(TablePointer& table) {
  if (auto* join = dynamic_cast<duckdb::JoinRef*>(table.get()))
    return walk_all(join->left, join->right, join->condition);
  if (auto* subquery = dynamic_cast<duckdb::SubqueryRef*>(table.get()))
    return walk(subquery->subquery);
  if (auto* values = dynamic_cast<duckdb::ExpressionListRef*>(table.get()))
    return walk(values->values);
  if (auto* show = dynamic_cast<duckdb::ShowRef*>(table.get())) return walk(show->query);
  if (auto* call = dynamic_cast<duckdb::TableFunctionRef*>(table.get()))
    return walk(call->function->Cast<duckdb::FunctionExpression>().children);
  if (auto* pivot = dynamic_cast<duckdb::PivotRef*>(table.get())) {
    walk_all(pivot->source, pivot->aggregates);
    for (duckdb::PivotColumn& column : pivot->pivots) {
      walk_all(column.pivot_expressions, column.subquery);
      for (duckdb::PivotColumnEntry& entry : column.entries) walk(entry.expr);
    }
  }
}

void Walker::walk(ExpressionPointer& expression) {
  if (expression) visit_expression(expression);
}

void Walker::visit_expression(ExpressionPointer& expression) {
  if (auto* subquery = dynamic_cast<duckdb::SubqueryExpression*>(expression.get()))
    walk(subquery->subquery);
  if (auto* call = dynamic_cast<duckdb::FunctionExpression*>(expression.get()))
    walk_orders(call->order_bys->orders);
  if (auto* window = dynamic_cast<duckdb::WindowExpression*>(expression.get())) {
    walk_orders(window->orders);
    walk_orders(window->arg_orders);
  }
  ParsedExpressionIterator::EnumerateChildren(*expression,
                                              [this](ExpressionPointer& part) { walk(part); });
}

}  // namespace udfkit::duck
