#include <fmt/format.h>

#include <random>

#include "support/sql.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithSql, "ifsum, ifcount and ifpower agree with FILTER and CASE") {
  const std::pair<std::string, std::string> operators[] = {
      {"'>', {1}", "{0} > {1}"},
      {"'<', {1}", "{0} < {1}"},
      {"'>=', {1}", "{0} >= {1}"},
      {"'<=', {1}", "{0} <= {1}"},
      {"'><', {1}, {2}", "{0} > {1} and {0} < {2}"},
      {"'><=', {1}, {2}", "{0} > {1} and {0} <= {2}"},
      {"'>=<', {1}, {2}", "{0} >= {1} and {0} < {2}"},
      {"'>=<=', {1}, {2}", "{0} >= {1} and {0} <= {2}"},
      {"'=', {1}", "{0} = {1}"},
      {"'in', {1}, {2}", "{0} in ({1}, {2})"},
      {"'!=', {1}", "{0} != {1}"},
      {"'NOT IN', {1}, {2}", "{0} not in ({1}, {2})"}};
  // Each makes a value from a number. The first four can be summed, and compare with one another.
  const std::string forms[] = {
      "({})::tinyint",    "({})::bigint * 3", "({} * 0.25)::decimal(9,2)",
      "({} / 4)::double", "concat('k', {})",  "date '2020-01-01' + ({})::int"};
  // Past 122,880 rows DuckDB reads a table on several threads.
  sql("select setseed(0.4); create table t as select (random() * 5)::int g, nullif((random() * "
      "9)::int, 3) v, "
      "nullif((random() * 9)::int, 2) k, nullif((random() * 9)::int, 1) other from range(130000)");
  std::mt19937 random(4);
  for (std::size_t round = 0; round < 48; ++round) {
    const std::size_t kind = random() % 6;
    const auto value = [&](std::size_t form, const std::string& of) {
      return fmt::format(fmt::runtime(forms[form]), of);
    };
    const auto operand = [&] {
      return value(kind < 4 ? random() % 4 : kind,
                   random() % 4 == 0 ? "other" : std::to_string(random() % 9));
    };
    const std::string parts[] = {value(kind, "k"), operand(), operand()};
    const auto filled = [&](const std::string& text) {
      return fmt::format(fmt::runtime(text), parts[0], parts[1], parts[2]);
    };
    const std::string condition = filled(operators[round % 12].second);
    const std::string arguments =
        random() % 6 == 0 ? condition : filled("{0}, " + operators[round % 12].first);
    const std::string summed = (random() % 3 == 0 ? "distinct " : "") + value(random() % 4, "v");
    INFO(summed, " | ", arguments);
    sql(round / 12 % 2 == 0 ? "set threads=1" : "set threads=4");
    CHECK(
        sql(fmt::format(
            "select bool_and(ok) from (select ifsum({0}, {1}) <=> sum({0}) filter (where {2}) and "
            "ifcount({0}, {1}) = count({0}) filter (where {2}) and "
            "bool_and(ifpower(v, 2, {1}) <=> case when {2} then power(v, 2) end) as ok from t "
            "group by g)",
            summed, arguments, condition)) == "true");
  }
}

TEST_CASE_FIXTURE(WithSql, "a condition is checked at bind, and a sum for overflow") {
  CHECK_FAILS(sql("select ifsum(1, 1, '<>', 2) where false"),
              "argument 3 is '<>', but the operators");
  CHECK_FAILS(sql("select ifcount(1, 1, '><', 2)"), "takes 2 operands, but got 1");
  CHECK_FAILS(sql("select ifpower(1, 1, 1, 'in')"), "takes at least 1 operand");
  CHECK_FAILS(sql("select ifsum(1, 1, o, 2) from (select '>' o)"), "argument 3 must be a constant");
  CHECK_FAILS(sql("select ifsum(1, 5)"), "argument 2 must be boolean");
  CHECK_FAILS(sql("select ifsum(1, current_date, '>', '1/2/2020')"), "argument 4 is no date");
  CHECK_FAILS(sql("select ifsum(9223372036854775807, true) from range(2)"), "the sum overflows");
  CHECK_FAILS(sql("select ifsum(9e37::decimal(38,0), true) from range(2)"), "the sum overflows");
  CHECK(sql("select ifsum('1.5', '10', '>', 9), ifcount(1, timestamp '2020-01-05 01:00:00', '>', "
            "'2020-1-5')") == "1.5 1");
}

TEST_CASE_FIXTURE(WithSql,
                  "constant bounds give what bounds in columns give, at the ends of a type too") {
  sql("create table t as select k::int as k, 1 << (i - 1) as v from (select unnest(l) k, "
      "generate_subscripts(l, 1) i "
      "from (select [-2147483648, -1, 0, 1, 2147483647, null] l))");
  for (const std::string bound : {"cast(-2147483648 as int)", "0", "2147483647", "5000000000"}) {
    for (const std::string name :
         {"'>'", "'<'", "'>='", "'<='", "'><', -1", "'>=<', -1", "'><=', -1", "'>=<=', 1"}) {
      for (const std::string value : {"v", "v * 0.5e0"}) {
        const std::string call = "select ifsum(" + value + ", k, " + name + ", ";
        CHECK(sql(call + bound + ") from t") ==
              sql(call + "if(v > 0, " + bound + ", null)) from t"));
      }
    }
  }
}

}  // namespace udfkit::suite
