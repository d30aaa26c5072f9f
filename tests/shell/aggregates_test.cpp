#include <thread>

#include <fmt/format.h>

#include "support/sql.hpp"

namespace udfkit::suite {
namespace {

struct WithNumbers : WithSql {
  WithNumbers() {
    sql("create table t as select i, i % 1000 as g, nullif(i * 7 % 101, 0) as v from range(300000) "
        "r(i)");
  }
};

}  // namespace

TEST_CASE_FIXTURE(WithNumbers,
                  "aggregates agree with DuckDB's under GROUP BY, DISTINCT, FILTER and OVER") {
  const std::pair<std::string, std::string> twins[] = {
      {"mean(@v)#", "avg(@v)#"},
      {"sorted(@v)#", "coalesce(list_sort(list_filter(list(@v)#, x -> x is not null)), [])"},
      {"decimal_sum(@v::decimal(9,2))#", "coalesce(sum(@v::decimal(9,2))#, 0)"}};
  const std::string small = " from t where i < 3000";
  const std::tuple<std::string, std::string, std::string> uses[] = {
      {"", "", " from t"},
      {"", "", " from t where false"},
      {"", "", " from t where v is null"},
      {"", "", ", g from t group by g"},
      {"", "", ", i from t group by i"},
      {"", "", ", g % 3 a, g % 5 b from t group by cube (a, b)"},
      {"distinct ", "", " from t"},
      {"distinct ", "", ", g from t group by g"},
      {"", " filter (where v > 50)", ", g from t group by g"},
      {"", " over ()", ", i from t where i < 300"},
      {"", " over (partition by g)", ", i" + small},
      {"", " over (order by i rows between 40 preceding and 2 following)", ", i" + small},
      {"", " over (rows between unbounded preceding and current row)", ", i from t where i < 300"},
      {"distinct ", " filter (where v > 9) over (partition by g % 7 order by i rows 50 preceding)",
       ", i" + small}};
  for (const auto& [ours, theirs] : twins) {
    for (const auto& use : uses) {
      const auto query = [&](std::string call) {
        call.replace(call.find('@'), 1, std::get<0>(use));
        return "select " + call.replace(call.find('#'), 1, std::get<1>(use)) + std::get<2>(use);
      };
      const std::string tested = query(ours);
      CHECK_MESSAGE(difference(tested, query(theirs)) == "0", tested);
    }
  }
}

TEST_CASE_FIXTURE(
    WithNumbers,
    "an aggregate may see NULLs, know of DISTINCT, take an ORDER BY or have no arguments") {
  CHECK(sql("select census(v), census(distinct v) from t where i < 202") ==
        "200 values, 2 null 100 distinct, 1 null");
  CHECK(sql("select sorted(v order by i desc), mean(2), mean(null) from t where i < 3") ==
        "[7,14] 2.0 NULL");
  CHECK(sql("select row_count() from t; select distinct row_count() from t group by g") ==
        "300000; 300");
  CHECK(sql("select row_count() over (order by i) from t where i < 3") == "1; 2; 3");
}

TEST_CASE_FIXTURE(WithSql,
                  "over no rows in a correlated subquery, an aggregate gives its own answer") {
  CHECK(sql("select (select row_count() from range(3) a(i) where i < x), (select sorted(i) || "
            "sorted(i) from range(3) a(i) where i < x), m "
            "from range(2) b(x), lateral (select mean(i) as m from range(3) a(i) where i < x) "
            "order by x") == "0 [] NULL; 1 [0,0] 0.0");
}

TEST_CASE_FIXTURE(WithNumbers, "states that DuckDB forgets are freed with the query") {
  // A thread of DuckDB's may drop the last of a query just after the query has ended.
  const auto states_left = [&] {
    for (int tries = 0; tries < 500 && sql("select live_states()") != "0"; ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return sql("select live_states()");
  };
  for (const std::string query :
       {"select words(i::string) from t group by i limit 1",
        "select words(v::string) over (order by i rows 3 preceding) from t limit 1"}) {
    CHECK(collect(query).row_count == 1);
    CHECK(states_left() == "0");
  }
  CHECK_FAILS(sql("select words(if(i = 250000, 'fail', 'a')) from t group by i"), "a bad word");
  CHECK(states_left() == "0");
}

// A fenced state lies in a worker, where it cannot be written to disk.
struct Unfenced : WithSql {
  Unfenced() : WithSql(false) {}
};

TEST_CASE_FIXTURE(Unfenced, "states survive a spill to disk") {
  sql("set temp_directory='" + folder / "spill" + "'; set threads=2; set memory_limit=100MB");
  // What a state holds outside DuckDB's table stays in memory, so only some groups have one.
  CHECK(sql("select count(*), sum(m), sum(s[1] - s[0]) from (select mean(i) m, sorted(i) filter "
            "(where i % 40 = 0) s from range(4000000) r(i) group by i % 2000000)") ==
        "2000000 3.999999E12 100000000000");
}

TEST_CASE_FIXTURE(WithSql, "the memory of states counts against memory_limit, until they end") {
  sql("add jar " + plugin("collections"));
  sql("create temporary function hll_sketch as 'collections.HllSketch'");
  sql("set temp_directory='" + folder / "spill" + "'; set threads=2; set memory_limit=50MB");
  const auto count_of = [&](const std::string& aggregate, int rows, int groups) {
    return sql(fmt::format("select count(a) from (select {} a from range({}) r(i) group by i % {})",
                           aggregate, rows, groups));
  };
  const std::string wide_set = "collect_set(repeat('x', 2000) || i)";
  // A plain state of 4 KiB, many that each allocate 2 KiB, and one that grows.
  CHECK_FAILS(count_of("hll_sketch(i)", 40000, 40000), "47.6 MiB");
  CHECK_FAILS(count_of(wide_set, 60000, 60000), "47.6 MiB");
  CHECK_FAILS(count_of(wide_set, 60000, 1), "47.6 MiB");
  CHECK_FAILS(count_of("collect_set(i)", 4000000, 1),
              "collect_set(bigint): its states, which cannot be written to disk, do not fit");
  for (int round = 0; round < 6; ++round) CHECK(count_of(wide_set, 4000, 4000) == "4000");
}

}  // namespace udfkit::suite
