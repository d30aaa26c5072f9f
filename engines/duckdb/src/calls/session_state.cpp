#include "calls/session_state.hpp"

#include <duckdb/execution/physical_plan_generator.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/database.hpp>
#include <duckdb/main/prepared_statement_data.hpp>
#include <duckdb/parser/sql_statement.hpp>

#include "calls/dispatchers.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::duck {
namespace {

constexpr const char* state_key = "udfkit";

bool may_have_unmarked_call(const duckdb::PhysicalOperator& node) {
  using enum duckdb::PhysicalOperatorType;
  for (const auto type : {HASH_GROUP_BY, PERFECT_HASH_GROUP_BY, UNGROUPED_AGGREGATE,
                          PARTITIONED_AGGREGATE, WINDOW, STREAMING_WINDOW, EXTENSION}) {
    if (node.type == type) return true;
  }
  return std::ranges::any_of(node.GetChildren(), may_have_unmarked_call);
}

}  // namespace

SessionState& SessionState::of(duckdb::ClientContext& context) {
  const auto state = context.registered_state->Get<SessionState>(state_key);
  if (!state) throw duckdb::BinderException("this connection has no udfkit session");
  return *state;
}

void SessionState::note_unmarked_call(const std::shared_ptr<const loader::BoundFunction>& call) {
  std::erase_if(unmarked_calls_, [](const auto& each) { return each.expired(); });
  unmarked_calls_.push_back(call);
}

duckdb::RebindQueryInfo SessionState::decide_on(const duckdb::PreparedStatementData& statement) {
  const bool may_be_stale =
      std::ranges::any_of(unmarked_calls_, [](const auto& each) { return !each.expired(); }) &&
      statement.physical_plan && may_have_unmarked_call(statement.physical_plan->Root());
  const std::string text =
      hidden_names.empty() ? "" : loader::to_lower(statement.unbound_statement->query);
  // A statement of SQL's own PREPARE does not keep its text.
  const bool may_be_hidden = std::ranges::any_of(hidden_names, [&](const std::string& name) {
    return text.empty() || text.find(name) != std::string::npos;
  });
  return may_be_stale || may_be_hidden ? duckdb::RebindQueryInfo::ATTEMPT_TO_REBIND
                                       : duckdb::RebindQueryInfo::DO_NOT_REBIND;
}

void require_duckdb_version() {
  const std::string found = duckdb::DuckDB::LibraryVersion();
  if (found != UDFKIT_DUCKDB_VERSION)
    throw loader::Error("udfkit needs DuckDB " UDFKIT_DUCKDB_VERSION ", but found " + found);
}

void attach_session(duckdb::ClientContext& context, std::shared_ptr<loader::Session> session) {
  context.registered_state->Insert(state_key,
                                   duckdb::make_shared_ptr<SessionState>(std::move(session)));
}

loader::Session& session_of(duckdb::ClientContext& context) {
  return *SessionState::of(context).session;
}

void note_hidden_name(duckdb::ClientContext& context, const std::string& name) {
  SessionState::of(context).hidden_names.insert(name);
}

void collect_display_strings(duckdb::ClientContext& context, std::vector<std::string>* strings) {
  SessionState::of(context).display_strings = strings;
}

}  // namespace udfkit::duck
