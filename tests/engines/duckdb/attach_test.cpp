#include <duckdb/main/connection.hpp>
#include <duckdb/main/database.hpp>

#include "support/session.hpp"
#include "udfkit/duckdb/attach.hpp"

namespace udfkit::suite {

// tests/engines/python tries the same code at length, as an extension.
TEST_CASE_FIXTURE(WithPlugins, "one call attaches a session to an application's own connection") {
  duckdb::DuckDB database(nullptr);
  duckdb::Connection own(database);
  duckdb::Connection other(database);
  const auto answer = [](duckdb::Connection& connection, const std::string& query) {
    const auto result = connection.Query(query);
    return result->HasError() ? result->GetError() : result->GetValue(0, 0).ToString();
  };
  duck::attach(*own.context, session);
  CHECK(answer(
            own,
            R"(select mean(length(strip("tag"))) from (values (' a|bc ')) t(s), csm_explode(s))") ==
        "1.5");
  CHECK(answer(own, "select udfkit('create temporary function tidy as ''Strip''')") == "NULL");
  CHECK(answer(own, R"(select tidy(' \n'))") == R"(\n)");
  CHECK_HAS(answer(other, "select tidy('')"), "does not exist");
  CHECK_FAILS(duck::attach(*own.context, session), "has a udfkit session already");
}

}  // namespace udfkit::suite
