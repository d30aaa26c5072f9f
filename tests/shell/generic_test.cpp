#include <fmt/format.h>

#include "support/sql.hpp"

namespace udfkit::suite {
namespace {

struct WithCollections : WithSql {
  WithCollections() {
    for (const std::string name : {"collections", "generic", "instants"})
      sql("create temporary plugin " + name + " using jar " + plugin(name));
  }
};

}  // namespace

TEST_CASE_FIXTURE(WithCollections, "templates agree with DuckDB's own functions on every type") {
  for (const std::string form :
       {"{} % 2 = 0", "({})::tinyint", "({})::smallint", "({})::int", "({})::bigint << 40",
        "({} / 4)::float", "if({0} = 3, 'NaN'::double, {0} / 4)", "({} * 0.25)::decimal(20,2)",
        "repeat('é', ({})::int)", "duckdb.encode(repeat('b', ({})::int))",
        "date '2020-01-01' + ({})::int", "make_timestamp({} * 1000001)",
        "if({0} >= 0, [{0} % 3, {0}], null)",
        "if({0} >= 0, {{'a': {0} % 2, 'b': 'x' || {0}}}, null)"}) {
    INFO(form);
    const auto value = [&](int seed) {
      return fmt::format(fmt::runtime(form),
                         fmt::format("nullif((duckdb.hash(i, {}) % 14)::bigint, 5)", seed));
    };
    sql(fmt::format(
        "create or replace table t as select i % 7 g, {} a, {} b, {} c from range(3000) r(i)",
        value(1), value(2), value(3)));
    CHECK(difference(
              "select nvl(a, b), array(a, b), list_sort(array_intersect([a, b, a], [c, b])) from t",
              "select coalesce(a, b), [a, b], list_sort(list_filter(if(a <=> b, [a], [a, "
              "b]), lambda x: list_contains([c, b], x))) from t") == "0");
    CHECK(difference("select e from t lateral view explode([a, b]) v as e",
                     "select unnest([a, b]) from t") == "0");
    CHECK(
        difference("select list_sort(collect_set(a)), top_k(a, 40), hll_count(hll_sketch(a)) from "
                   "t group by g",
                   "select list_sort(list(distinct a)), duckdb.max(a, 40), count(distinct a) from "
                   "t where a is not null group by g") == "0");
  }
}

TEST_CASE_FIXTURE(WithCollections, "a value's text is what a cast gives") {
  CHECK(sql("select text_of(1.50), text_of(1e10), text_of(timestamp '2020-01-02 03:04:05.60'), "
            "text_of(map('K', named_struct('A', array(date '2020-01-02', null))))") ==
        R"(1.5 1.0E10 2020-01-02 03:04:05.6 {"K":{"a":["2020-01-02",null]}})");
  CHECK(sql("select to_json(map(1.5, named_struct('a', array('NaN'::double, 2), 'b', '\"')))") ==
        R"({"1.5":{"a":["NaN",2.0],"b":"\""}})");
}

TEST_CASE_FIXTURE(WithCollections, "stored sketches join into an estimate of all their values") {
  sql("create table days as select hll_sketch('user' || (i % 150000)) s from range(400000) r(i) "
      "group by i // 50000");
  CHECK(sql("select abs(hll_count(hll_union(s)) / 150000 - 1) < 0.05 from days") == "true");
  CHECK_FAILS(sql("select hll_count(duckdb.encode('HLL1'))"),
              "argument 1 is no sketch of hll_sketch");
}

TEST_CASE_FIXTURE(WithCollections, "a TIMESTAMPTZ is an instant only for a function that asks") {
  sql("set TimeZone='America/New_York'");
  // The clocks show 01:30 at both.
  sql("create table t as from (values (timestamptz '2024-11-03 05:30:00+00'), (timestamptz "
      "'2024-11-03 06:30:00+00')) v(z)");
  CHECK(sql("select hours_ahead(z, z), text_of(z), epoch(hour_later(z)) - epoch(z) from t") ==
        "-4 2024-11-03 01:30:00 3600.0; -5 2024-11-03 01:30:00 3600.0");
  CHECK(sql("select is_earlier(timestamp '2024-11-03 00:45:00', z) from t") == "true; true");
  CHECK(sql("select shown([z]) from t limit 1") ==
        R"(array<timestamp with local time zone> ["2024-11-03 05:30:00Z"])");
  CHECK(sql("select shown(hour_later(timestamp '2024-07-01 12:00:00'))") ==
        "timestamp with local time zone 2024-07-01 17:00:00Z");
}

}  // namespace udfkit::suite
