#include <boost/algorithm/string/replace.hpp>
#include <random>
#include <regex>

#include "shell/sql/hive_names.hpp"
#include "support/hive_cases.hpp"
#include "support/sql.hpp"

namespace udfkit::suite {

using Treatment = shell::HiveName::Treatment;

std::vector<nlohmann::json> hive_answers() {
  std::vector<nlohmann::json> answers;
  for (const auto& file : std::filesystem::directory_iterator(source_dir / "tests/hive/answers"))
    std::ranges::move(read_cases("answers" / file.path().filename()), std::back_inserter(answers));
  return answers;
}

// In tests/hive/answers/, "hive" is what Hive 2.3.10 printed, or null for an error. Where the
// shell does otherwise, "ours" has its answer or "refused" a part of its error.
TEST_CASE_FIXTURE(WithSql, "expressions give Hive's answer, or an error") {
  for (const auto& test : hive_answers()) {
    INFO(test.dump());
    const auto answer = [&] {
      Collector collector("\t", "\n");
      engine.run(test["sql"].get<std::string>(), collector);
      return collector.text;
    };
    if (test.contains("refused")) {
      CHECK_FAILS(answer(), test["refused"]);
    } else {
      CHECK(answer() == test.value("ours", test["hive"]).get<std::string>());
    }
  }
}

TEST_CASE_FIXTURE(WithSql, "each shared name was tried against Hive, and is treated as listed") {
  std::string tried;
  for (const auto& test : hive_answers()) tried += test["sql"].get<std::string>() + "\n";
  std::string refused;
  for (const shell::HiveName& shared : shell::hive_names()) {
    const std::string name(shared.name);
    INFO(name);
    CHECK(std::regex_search(tried, std::regex("\\b" + name + "\\(")));
    CHECK(engine.session().find_function(name).has_value() ==
          (shared.treatment == Treatment::Plugin));
    if (shared.treatment != Treatment::Refused) continue;
    CHECK_FAILS(sql("select " + name + "()"), "duckdb." + name + "(...)");
    refused += (refused.empty() ? "`" : ", `") + name + "`";
  }
  CHECK(shell::hive_names().size() == 125);
  CHECK_HAS(read_file(source_dir / "docs/hive-functions.md"), "It refuses " + refused + ", ");
}

TEST_CASE_FIXTURE(WithSql, "each shipped function has an example, and it is true") {
  int count = 0;
  for (const std::string& name : engine.session().function_names()) {
    const auto function = engine.session().find_function(name);
    if (!function ||
        (!function->is_built_in && !function->info->class_name.starts_with("conditional.")))
      continue;
    INFO(name);
    CHECK_HAS(sql("describe function extended " + name), "Example:;   > SELECT " + name + "(");
    for (const loader::Example& example : function->info->examples) {
      Collector collector("\t", "\n");
      engine.run("select " + boost::replace_all_copy(example.call, "_FUNC_", name), collector);
      CHECK(collector.text == example.result);
      ++count;
    }
  }
  CHECK(count > 80);
}

TEST_CASE_FIXTURE(WithSql, "DuckDB's other functions answer as they did") {
  CHECK(sql("select split_part('a.b', '.', 2), duckdb.concat('a', null), list_extract([7, 8], 1), "
            "list_sort([2, null, 1]), extract(year from date '2020-01-02'), list_avg([1, 2]), "
            "date '2020-01-01' + interval (1.5 * 2) day, substring('abc' from 2), "
            "trim(both 'x' from 'xax'), array(select 1), round_even(2.5, 0)") ==
        "b a 7 [1,2,null] 2020 1.5 2020-01-04 00:00:00 bc a [1] 2.0");
  CHECK_HAS(sql("describe function list_sort"), "list_sort(list");
  CHECK_FAILS(sql("drop function if exists split"), "split is built in");
  CHECK_FAILS(sql("select concat([1], [2])"), "duckdb.concat(...) is DuckDB's");
}

TEST_CASE_FIXTURE(WithSql, "result types are Hive's") {
  CHECK(
      sql("select typeof(length('a')), typeof(sum(1)), typeof(rank() over ()), typeof(floor(2e0)), "
          "typeof(year(current_date)), typeof(avg(1.5)), typeof(1L), typeof(cast(1 as decimal))") ==
      "INTEGER BIGINT INTEGER BIGINT INTEGER DECIMAL(6,5) BIGINT DECIMAL(10,0)");
}

TEST_CASE_FIXTURE(WithSql, "Hive's type spellings, and stored numbers") {
  sql("set hive.exec.dynamic.partition.mode=nonstrict;"
      "create table t(a array<int>, data map<string,array<struct<x:int,`y z`:decimal>>>, n "
      "decimal, i int);"
      "insert into table t select array(1), map('k', array(named_struct('x', 1, 'y z', 2))), 2.5, "
      "2.7;"
      "insert into t(i) values (-2.7), (1.5e0); update t set i = i * 1.9");
  CHECK(sql("select a[0], data['k'][0].`y z`, n, i from t") ==
        "1 2 3 3; NULL NULL NULL -3; NULL NULL NULL 1");
  CHECK(sql("select cast(array(1) as array<string>), 2.7::int, try_cast(1e30 as int)") ==
        "[\"1\"] 2 NULL");
  CHECK(sql("select map < 3 as decimal, regexp from (select 1 as map, 2 as regexp)") == "true 2");
  CHECK(collect("select cast(2.7 as int), length('a')").header ==
        "CAST(2.7 AS INTEGER) | length('a')");
}

TEST_CASE_FIXTURE(WithSql, "a semi join works, and a syntax error quotes what was typed") {
  CHECK(sql("select i from range(3) a(i) left semi join range(1) b(j) on i = j") == "0");
  CHECK_FAILS(sql("select cast(1L as array<int>) frum t t"),
              "select cast(1L as array<int>) frum t t\n");
}

// The answers are Java's.
TEST_CASE_FIXTURE(WithSql, "everyday patterns give Java's answer") {
  const std::array<std::string, 3> cases[] = {
      {"a😀b", R"([\uD800\uDC00-\uDBFF\uDFFF])", "a-b"},
      {"a😀b", R"([\uD83C-\uDBFF\uDC00-\uDFFF]+)", "a-b"},
      {"a😀b", R"([\uD800-\uDFFF])", "a😀b"},
      {"aβ中1", R"(\p{InGreek}|\p{IsHan}|\p{javaDigit})", "a---"},
      {"\u0500\u20D0ж", R"(\p{InCYRILLIC_SUPPLEMENTARY}|\p{InCombining Marks for Symbols})", "--ж"},
      {"é1_", R"(\p{IsAlphabetic}|\p{Punct})", "-1-"},
      {"☀\uFE0Fe\u0301 a", R"(\b)", "☀\uFE0F-e\u0301- -a-"},
      {"İıx", "(?iu)i", "--x"},
      {"\n\r", R"([\v-\r])", "\n-"},
      {"00100", R"(\G0)", "--100"},
      {"éÉkK\u212A", "(?i)[ék]", "-É--\u212A"}};
  for (const auto& test : cases)
    CHECK(sql("select regexp_replace('" + test[0] + "', $$" + test[1] + "$$, '-')") == test[2]);
}

TEST_CASE_FIXTURE(WithSql, "a pattern that cannot be honoured is refused at bind") {
  for (const std::string pattern :
       {"[a-z&&[^b]]", "[[:alpha:]]", "a\\\\K", "(?x)a", "\\\\N{DIGIT ONE}", "(*ACCEPT)", "a{,2}",
        "\\\\p{InNowhere}", "(?<=a+)"})
    CHECK_FAILS(sql("select split('', '" + pattern + "') where false"), "the pattern '");
  CHECK(sql("select regexp_replace('É😀', '(?iu)é|\\\\uD83D\\\\uDE00', '.'), split('a😀', '')") ==
        ".. [\"a\",\"😀\",\"\"]");
}

TEST_CASE_FIXTURE(WithSql, "reflect reaches the classes of manifests, and nothing else") {
  CHECK(sql("select reflect('com.example.MathUtils', 'addNumbers', 3, 5)") == "8");
  CHECK(sql("select reflect('com.example.MathUtils', 'addNumbers', 2147483646, i) from range(3) "
            "t(i)") == "2147483646; 2147483647; NULL");
  CHECK(
      sql("select count(distinct java_method('java.util.UUID', 'randomUUID')) from range(3000)") ==
      "3000");
  CHECK_FAILS(sql("select reflect('libc', 'getpid')"), "has the class 'libc.getpid'");
  CHECK_FAILS(sql("select reflect('tutorial', 'Mean', 1)"), "no scalar function");
  CHECK_FAILS(sql("select reflect('a')"), "a class and a method");
}

TEST_CASE_FIXTURE(WithSql, "collect_list and collect_set keep any type, on all threads") {
  sql("create table t as select i % 7 g, named_struct('a', array(i % 5, null), 'm', map(i % 2, 'x' "
      "|| i % 3), "
      "'d', cast(i % 2 as decimal(20,1))) v from range(300000) r(i)");
  CHECK(difference(
            "select g, list_sort(collect_list(v)), list_sort(collect_set(v)) from t group by g",
            "select g, list_sort(list(v)), list_sort(list(distinct v)) from t group by g") == "0");
}

TEST_CASE_FIXTURE(WithSql, "statistics agree with DuckDB's when partial states merge") {
  sql("create table t as select sin(i) x, cos(i) + i / 1e5 + sin(i) y from range(400000) r(i)");
  for (const std::string call : {"var_samp(y)", "stddev_pop(y)", "avg(y)", "corr(y, x)",
                                 "regr_intercept(y, x)", "regr_r2(y, x)"})
    CHECK(sql("select abs(" + call + " - duckdb." + call + ") < 1e-9 from t") == "true");
}

TEST_CASE_FIXTURE(WithSql, "collect_list keeps all of a large group") {
  for (const std::string value :
       {"i::int", "i / 4", "repeat('x', (i % 300)::int) || i", "array(i)"}) {
    INFO(value);
    sql("create or replace table t as select i % 3 g, " + value + " v from range(130000) r(i)");
    CHECK(difference("select g, list_sort(collect_list(v)) from t group by g",
                     "select g, list_sort(duckdb.list(v)) from t group by g") == "0");
  }
}

}  // namespace udfkit::suite
