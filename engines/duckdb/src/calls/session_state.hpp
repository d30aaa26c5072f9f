// What a connection holds of udfkit.
#pragma once

#include <duckdb/main/client_context_state.hpp>
#include <set>

#include "udfkit/loader/host.hpp"

namespace udfkit::duck {

// A prepared statement that calls a function is bound afresh each time, so that it too runs the
// current code. A scalar call tells DuckDB so itself; this sees to the rest.
class SessionState final : public duckdb::ClientContextState {
 public:
  explicit SessionState(std::shared_ptr<loader::Session> attached) : session(std::move(attached)) {}

  static SessionState& of(duckdb::ClientContext& context);

  // For a call that cannot mark its statement.
  void note_unmarked_call(const std::shared_ptr<const loader::BoundFunction>& call);

  duckdb::RebindQueryInfo OnExecutePrepared(duckdb::ClientContext&,
                                            duckdb::PreparedStatementCallbackInfo& info,
                                            duckdb::RebindQueryInfo) override {
    return decide_on(info.prepared_statement);
  }
  duckdb::RebindQueryInfo OnRebindPreparedStatement(duckdb::ClientContext&,
                                                    duckdb::BindPreparedStatementCallbackInfo& info,
                                                    duckdb::RebindQueryInfo) override {
    return decide_on(info.prepared_statement);
  }

  const std::shared_ptr<loader::Session> session;
  std::vector<std::string>* display_strings = nullptr;
  std::set<std::string> hidden_names;
  // Gives text to add to the message when this function refuses its arguments.
  std::function<std::string(const loader::Function&)> hint_for_refusal = nullptr;
  // Whether the running statement itself writes this name with its database. The shell stores every
  // call of a permanent function so, and its views must still follow a temporary build.
  std::function<bool(const std::string& full_name)> is_typed_in_full = nullptr;

 private:
  duckdb::RebindQueryInfo decide_on(const duckdb::PreparedStatementData& statement);

  // Each lives as long as some plan has it.
  std::vector<std::weak_ptr<const loader::BoundFunction>> unmarked_calls_;
};

}  // namespace udfkit::duck
