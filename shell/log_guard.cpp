#include "shell/log_guard.hpp"

#include <duckdb/main/client_context.hpp>
#include <duckdb/main/config.hpp>
#include <duckdb/parser/parsed_data/create_table_info.hpp>
#include <duckdb/parser/statement/create_statement.hpp>
#include <duckdb/parser/statement/explain_statement.hpp>

namespace udfkit::shell {
namespace {

// An ALTER binds all of its table's expressions again, not only its own.
bool may_log_call(duckdb::SQLStatement& statement) {
  if (auto* explain = dynamic_cast<duckdb::ExplainStatement*>(&statement))
    return may_log_call(*explain->stmt);
  const auto* create = dynamic_cast<duckdb::CreateStatement*>(&statement);
  if (create == nullptr) {
    using enum duckdb::StatementType;
    return statement.type == ALTER_STATEMENT || statement.type == COPY_DATABASE_STATEMENT ||
           statement.type == PRAGMA_STATEMENT;
  }
  const auto* table = dynamic_cast<duckdb::CreateTableInfo*>(create->info.get());
  if (table == nullptr) return create->info->type == duckdb::CatalogType::INDEX_ENTRY;
  bool has_expression = !table->constraints.empty();
  for (const duckdb::ColumnDefinition& column : table->columns.Logical())
    has_expression = has_expression || column.Generated() || column.HasDefaultValue();
  return has_expression;
}

}  // namespace

// A commit that would take the log past its limit makes a checkpoint in place of a log entry.
void LogGuard::prepare_for(duckdb::SQLStatement& statement) {
  duckdb::idx_t& limit =
      duckdb::DBConfig::GetConfig(*connection_.context).options.checkpoint_wal_size;
  if (usual_log_limit_ && limit != 0) usual_log_limit_ = std::exchange(limit, 0);  // After a SET.
  if (usual_log_limit_ && !connection_.HasActiveTransaction())
    limit = *std::exchange(usual_log_limit_, std::nullopt);
  if (!usual_log_limit_ && may_log_call(statement)) usual_log_limit_ = std::exchange(limit, 0);
}

}  // namespace udfkit::shell
