// An error may unwind through a connection whose query is still running on DuckDB's threads.
#include <duckdb/main/connection_manager.hpp>

#include "shell/tables/first_pass.hpp"
#include "support/sql.hpp"

namespace udfkit::suite {
namespace {

struct QueryEnds final : duckdb::ClientContextState {
  void QueryEnd() override { ++count; }
  int count = 0;
};

struct Unwilling final : shell::ResultSink {
  void begin(std::span<const std::string>, std::span<const loader::Type>) override {
    throw loader::Error("no rows, please");
  }
  void rows(std::span<const loader::ColumnView>) override {}
  void end() override {}
  void lines(std::span<const std::string>) override {}
};

}  // namespace

TEST_CASE_FIXTURE(WithSql, "a first pass that an error stops ends its query first") {
  const auto ends = duckdb::make_shared_ptr<QueryEnds>();
  duckdb::ClientContext& context = *engine.connection().context;
  const auto refuse = [&](duckdb::DataChunk&) {
    for (const auto& each : duckdb::ConnectionManager::Get(context).GetConnectionList())
      each->registered_state->Insert("ends", ends);
    throw loader::Error("a bad cell");
  };
  CHECK_FAILS(shell::SideConnection(context).stream("from range(100000000)", refuse), "a bad cell");
  CHECK(ends->count == 1);
}

TEST_CASE_FIXTURE(WithSql, "an engine that an error destroys ends its query first") {
  const auto ends = duckdb::make_shared_ptr<QueryEnds>();
  const auto run = [&] {
    shell::Engine own(host);
    own.connection().context->registered_state->Insert("ends", ends);
    Unwilling sink;
    own.run("from range(100000000)", sink);
  };
  CHECK_FAILS(run(), "no rows, please");
  CHECK(ends->count == 1);
}

}  // namespace udfkit::suite
