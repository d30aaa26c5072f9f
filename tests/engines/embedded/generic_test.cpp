#include "support/c_api.hpp"
#include "support/checks.hpp"
#include "support/sqlite.hpp"

namespace udfkit::suite {

TEST_CASE("in SQLite, a template's signature says which text is JSON, and an instant is text") {
  const TemporaryFolder folder;
  const Sqlite sql(folder / "home");
  for (const std::string name : {"collections", "generic", "instants"})
    sql.statement("create temporary plugin " + name + " using jar " + plugin(name));
  sql("create table t(a, b); insert into t values ('[1,2,3]', '[3,1]'), ('[\"x\"]', '[]'), (null, "
      "'[1]')");
  CHECK(sql("select array_intersect(a, b) from t") == "[1,3]; []; NULL");
  CHECK_FAILS(sql("select array_intersect('x', '[1]')"),
              "argument 1 must be array<T>, but is string");
  CHECK(sql(R"(select map_filter_keys('{"a":1,"b":2.5}', '["a"]'))") == R"({"a":1.0})");
  CHECK(sql("select previous(column1) from (values (1), (null), (3), (4))") == "NULL; 1; NULL; 3");
  CHECK(sql("select at_least(column1, 2) from (values (1), (2.5), (5000000000))") ==
        "2; 2.5; 5000000000");
  CHECK(sql("select hour_later('2024-01-01 12:00:00+08:00'), hour_later('2024-01-01T00:00:00.5Z'), "
            "datetime(hour_later('2024-01-01 00:00'))") ==
        "2024-01-01 05:00:00Z 2024-01-01 01:00:00.5Z 2024-01-01 01:00:00");
  CHECK_FAILS(sql("select hour_later('2024-01-01 12:00:00+8')"),
              "no timestamp with local time zone");
}

TEST_CASE("the C API measures states, also in a worker") {
  const TemporaryFolder folder;
  const auto session = c_session(folder / "home");
  for (const std::string fence : {"", " fenced"}) {
    const std::string statement =
        "create or replace temporary function f as 'generic.Packed' using jar " +
        plugin("generic") + fence;
    ok(udfkit_execute(session.get(), statement.c_str(), nullptr));
    CCall call;
    call.add("string", "[\"" + std::string(50'000, 'x') + "\"]");
    call.bind(session.get(), "f");
    const auto instance = call.instance();
    UdfkitState* states[2] = {};
    ok(udfkit_make_states(instance.get(), 2, states));
    ok(udfkit_iterate_states(instance.get(), call.arguments.data(), 1, 1, states + 1));
    std::int64_t sizes[3] = {};
    ok(udfkit_measure_states(instance.get(), 2, states, sizes));
    ok(udfkit_iterate(instance.get(), call.arguments.data(), 1, nullptr));
    ok(udfkit_measure_groups(instance.get(), &sizes[2]));
    CHECK((0 < sizes[0] && sizes[0] < 100));
    CHECK((50'000 < sizes[1] && sizes[1] < 51'000));
    CHECK(sizes[2] == sizes[1]);
  }
}

}  // namespace udfkit::suite
