// Places where DuckDB's own handling of a call would change its answer.
#include "support/sql.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithSql, "calls of one class with different data files are kept apart") {
  for (const std::string rate : {"2", "100"}) {
    fs::create_directory(folder / rate);
    const std::string sources =
        " using jar " + plugin("probes") + ", file " + folder.write(rate + "/rate.txt", rate);
    sql("create function sum" + rate + " as 'RatedSum'" + sources);
    sql("create function times" + rate + " as 'Rated'" + sources);
  }
  CHECK(sql("select sum2(i), sum100(i) from range(4) t(i)") == "12 600");
  CHECK(sql("select sum2(i) over (), sum100(i) over () from range(4) t(i) limit 1") == "12 600");
  CHECK(sql("select sum(times2(i)), sum(times100(i)) from range(4) t(i)") == "12 600");
}

TEST_CASE_FIXTURE(WithSql, "a timestamp reaches a function whole, or not at all") {
  const auto echo = [&](const std::string& around, const std::string& fraction) {
    return sql("select echo(" + around + ") from (select '2024-01-01 00:00:00." + fraction +
               "'::timestamp_ns t from range(2)) limit 1");
  };
  for (const std::string around :
       {"t", "duckdb.list_value(null, t)", "duckdb.row(1, duckdb.array_value(t))"}) {
    CHECK_HAS(echo(around, "123456000"), "00:00:00.123456");
    CHECK_FAILS(echo(around, "123456789"), "would lose its nanoseconds");
  }
  CHECK_HAS(echo("cast(t as timestamp)", "123456001"), "00:00:00.123456");
}

TEST_CASE_FIXTURE(WithSql, "text past the range of a double becomes what Java makes of it") {
  CHECK(sql("select mean('0.1e400'), mean('1000e-400'), mean('-1" + std::string(400, '0') +
            "e-2')") == "Infinity 0.0 -Infinity");
}

TEST_CASE_FIXTURE(WithSql, "a moving window gives DuckDB's own answer on several threads") {
  const std::string window =
      " over (order by i rows between 300 preceding and 7 following) from range(150000) t(i)";
  CHECK(difference("select i, crash_sum(i + 8, '')" + window,
                   "select i, duckdb.sum(i + 8)" + window) == "0");
}

TEST_CASE_FIXTURE(WithSql, "SET masks the password in one of DuckDB's settings") {
  CHECK(sql("set http_proxy=http://me:secret@example.invalid; set http_proxy") ==
        "http_proxy=http://*********@example.invalid");
}

}  // namespace udfkit::suite
