// Whole queries in the shell's engine.
#include "native.hpp"
#include "shell.hpp"

namespace udfkit::bench {
namespace {

struct Query {
  Pairing pairing;
  std::string ours;
  std::string theirs;
};

struct Data {
  // {text} stands for some 15 bytes of words, {encoded} for words in a URL, and {null} for a CASE
  // that makes some rows NULL.
  std::string columns;
  std::vector<Query> queries;
  bool is_parquet = false;
  int row_divisor = 1;  // For a wide table with many queries.
};

Query pair_of(Pairing pairing, const std::string& query, const std::string& ours,
              const std::string& theirs) {
  return {std::move(pairing), fmt::format(fmt::runtime(query), ours),
          fmt::format(fmt::runtime(query), theirs)};
}

const std::string sum_of = "SELECT sum({}) FROM t";
const std::string bytes_of = "SELECT sum(strlen({}(s))) FROM t";
const std::string unnested_tags =
    "SELECT sum(strlen(tag)) FROM (SELECT unnest(string_split(s, '|')) AS tag FROM t)";
const std::string few_means = "SELECT round(sum(m)) FROM (SELECT {}(x) AS m FROM t GROUP BY b)";
const std::string many_means =
    "SELECT round(sum(m) / 10) FROM (SELECT {}(x) AS m FROM t GROUP BY g)";

Pairing fenced(const std::string& function) {
  return {.work = "fenced " + function, .beside = "in-process", .clock = Clock::Wall};
}

// On two values p and q, and two arrays of such values. `size` makes a number of one.
std::vector<Query> generic_queries(const std::string& type, const std::string& size) {
  const auto row = [&](const std::string& work, const std::string& beside, double target,
                       const std::string& query, const std::string& ours,
                       const std::string& theirs) {
    return pair_of({"generic " + work + ", " + type, beside, target}, query, ours, theirs);
  };
  const std::string of_pair = "SELECT sum(" + size + "({}(p, q))) FROM t";
  const std::string found = "SELECT count_if({}(l, q)) FROM t";
  const auto of_array = [&](const std::string& arguments) {
    return "SELECT sum(" + size + "(list_extract({}(" + arguments + "), 2))) FROM t";
  };
  return {row("contains", "typed", 1.1, found, "template_contains", "typed_contains"),
          row("contains on Value", "typed", 1.5, found, "value_contains", "typed_contains"),
          row("larger", "typed", 1.1, of_pair, "template_larger", "typed_larger"),
          row("larger on Value", "typed", 1.5, of_pair, "value_larger", "typed_larger"),
          row("greatest", "greatest", 1.3, "SELECT sum(" + size + "({}(q, r))) FROM t", "greatest",
              "duckdb.greatest"),
          row("array", "list_value", 1.3, of_array("p, q, r"), "array", "duckdb.list_value"),
          row("explode", "unnest", 1.3, "SELECT sum(" + size + "(e)) FROM {}",
              "t LATERAL VIEW explode(l) v AS e", "(SELECT unnest(l) AS e FROM t)"),
          row("concatenation", "list_concat", 1.3, of_array("m, m"), "concatenate",
              "duckdb.list_concat"),
          row("intersection", "list_intersect", 1.3, "SELECT sum(duckdb.len({}(l, m))) FROM t",
              "array_intersect", "duckdb.list_intersect"),
          row("collect_set", "list of distinct", 1.3,
              "SELECT sum(duckdb.len(c)) FROM (SELECT {}r) AS c FROM t GROUP BY b)", "collect_set(",
              "duckdb.list(DISTINCT ")};
}

// The columns for those queries, where `value` makes a value of a number.
std::string generic_columns(const std::string& value) {
  const auto of = [&](const char* number) { return fmt::format(fmt::runtime(value), number); };
  return fmt::format(
      "(i * 31 % 1000)::int AS b, {{null}} {} END AS p, {} AS q, {} AS r, {{null}} "
      "duckdb.list_slice([{}, {}, {}, {}], 1, 2 + i % 3) END AS l, [{}, {}, {}] AS m",
      of("duckdb.hash(i, 1) % 20"), of("duckdb.hash(i, 2) % 20"), of("duckdb.hash(i, 3) % 200"),
      of("i % 7"), of("i % 19"), of("i % 13"), of("i % 11"), of("i % 17"), of("i % 5"),
      of("i % 23"));
}

const std::vector<Data> all_data = {
    {generic_columns("({})::int"), generic_queries("int", ""), false, 5},
    {generic_columns("(({}) * 0.25)::decimal(10,2)"), generic_queries("decimal", ""), false, 5},
    {generic_columns("({{text}} || ({}))"), generic_queries("string", "strlen"), false, 5},
    {"{null} (i * 7919 % 1000003)::int END AS a, (i * 31 % 1000)::int AS b, (i * 7919 % "
     "5000000)::int AS g, "
     "{null} (i % 9973)::double END AS x",
     {pair_of({"test_add", "native", 1.05}, sum_of, "test_add(a, b)", "native_add(a, b)"),
      pair_of({"mean, 1,000 groups", "avg", 1.1}, few_means, "mean", "duckdb.avg"),
      pair_of({"mean, 5M groups", "avg", 1.1}, many_means, "mean", "duckdb.avg"),
      pair_of({"ifsum", "sum with filter", 1.0}, "SELECT {} FROM t",
              "ifsum(a, b, '>=<=', 250, 750)",
              "duckdb.sum(a) FILTER (WHERE b >= 250 AND b <= 750)"),
      pair_of({"ifsum, a list", "sum with filter", 1.3}, "SELECT {} FROM t",
              "ifsum(a, b, 'in', 3, 250, 750)", "duckdb.sum(a) FILTER (WHERE b IN (3, 250, 750))"),
      pair_of({"ifcount", "count with filter", 1.3}, "SELECT {} FROM t",
              "ifcount(a, b, '>=<=', 250, 750)",
              "duckdb.count(a) FILTER (WHERE b >= 250 AND b <= 750)"),
      pair_of({"collect_list", "list", 1.2},
              "SELECT sum(list_sum(l)) FROM (SELECT {}(a) AS l FROM t GROUP BY b)", "collect_list",
              "duckdb.list"),
      pair_of(fenced("test_add"), sum_of, "fenced_test_add(a, b)", "test_add(a, b)"),
      pair_of(fenced("mean"), few_means, "fenced_mean", "mean")}},
    {"{null} duckdb.list_slice([i % 7, i % 1009, i % 13, i % 101, i % 3, i % 17]::int[], 1, 2 + i "
     "% 5) END AS l",
     {pair_of({"array, extend", "native", 1.2}, sum_of, "list_extract(halves(l), 2)",
              "list_extract(native_halves(l), 2)"),
      pair_of({"array, push_back", "native", 1.2}, sum_of, "list_extract(halves_one_by_one(l), 2)",
              "list_extract(native_halves(l), 2)")}},
    {"{null} duckdb.repeat(' ', i % 4) || {text} || (i * 7919 % 100000007) || duckdb.repeat(' ', i "
     "% 3) END AS s",
     {pair_of({"strip", "native, copying", 0.75}, bytes_of, "strip", "native_strip_copy"),
      pair_of({"strip", "native, slicing", 1.25}, bytes_of, "strip", "native_strip_slice"),
      pair_of({"strip", "trim"}, bytes_of, "strip", "duckdb.trim"),
      pair_of({"strip, plainly written", "trim"}, bytes_of, "plain_strip", "duckdb.trim"),
      pair_of(fenced("strip"), bytes_of, "fenced_strip", "strip")}},
    {"{null} 'q=' || {encoded} || (i * 7919 % 100003) END AS s",
     {pair_of({"urldecode", "url_decode", 0.8}, bytes_of, "urldecode", "duckdb.url_decode"),
      pair_of({"urldecode, plainly written", "url_decode"}, bytes_of, "plain_urldecode",
              "duckdb.url_decode"),
      pair_of(fenced("urldecode"), bytes_of, "fenced_urldecode", "urldecode")}},
    {"(i * 31 % 1000)::int AS b, {null} {text} || (i % 9973) END AS s",
     {pair_of({"collect_list of text", "list", 1.2},
              "SELECT sum(list_count(l)) FROM (SELECT {}(s) AS l FROM t GROUP BY b)",
              "collect_list", "duckdb.list")}},
    {"{null} 'q=' || {encoded} || (i * 7919 % 101) END AS s",
     {pair_of({"urldecode, 100 values", "url_decode"}, bytes_of, "urldecode", "duckdb.url_decode")},
     true},
    {"{null} duckdb.repeat('pop|', i % 3) || {text} || '|' || (i % 1009) END AS s",
     {{{"csm_explode", "unnest, string_split", 1.0},
       "SELECT sum(strlen(tag)) FROM t LATERAL VIEW csm_explode(s) v",
       unnested_tags},
      {{"csm_explode, plainly written", "unnest, string_split"},
       "SELECT sum(strlen(tag)) FROM t LATERAL VIEW plain_explode(s) v",
       unnested_tags}}}};

void compare_queries(Report& report, shell::Engine& engine, const Data& data,
                     const std::string& variant) {
  for (const Query& query : data.queries) {
    for (int threads = 1;
         threads <= (report.has_variants ? 2 : 1) && report.wants(query.pairing.work); ++threads) {
      run(engine, fmt::format("SET threads={}", threads));
      Pairing pairing = query.pairing;
      pairing.variant = fmt::format("{}, {} thread{}", variant, threads, threads > 1 ? "s" : "");
      report.compare(
          pairing, [&] { return run(engine, query.ours); },
          [&] { return run(engine, query.theirs); });
    }
  }
}

}  // namespace

void time_queries(Report& report) {
  const loader::Host host(host_options());
  shell::Engine engine(host);
  add_native_functions(engine);
  for (const auto& [name, class_name] : {std::pair{"strip", "Strip"},
                                         {"urldecode", "UrlDecode"},
                                         {"test_add", "AddTest"},
                                         {"mean", "Mean"}})
    run(engine,
        fmt::format("CREATE TEMPORARY FUNCTION fenced_{} AS '{}' FENCED", name, class_name));
  for (const Data& data : all_data) {
    if (std::ranges::none_of(data.queries,
                             [&](const Query& query) { return report.wants(query.pairing.work); }))
      continue;
    const bool has_text = data.columns.find("{text}") != std::string::npos ||
                          data.columns.find("{encoded}") != std::string::npos;
    for (int variant = 0; variant < (!report.has_variants ? 1 : has_text ? 4 : 2); ++variant) {
      const bool has_nulls = variant % 2 == 1;
      const bool is_chinese = variant >= 2;
      const std::string columns =
          fmt::format(fmt::runtime(data.columns),
                      fmt::arg("null", has_nulls ? "CASE WHEN duckdb.hash(i) % 10 > 0 THEN"
                                                 : "CASE WHEN true THEN"),
                      fmt::arg("text", is_chinese ? "'一行中文字'" : "'a line of text '"),
                      fmt::arg("encoded", is_chinese ? "'%E4%B8%AD%E6%96%87%E5%AD%97'"
                                                     : "'a%20line%20of%20text%2F'"));
      run(engine, "SET threads=2");
      const std::string rows =
          fmt::format("SELECT {} FROM range({}) r(i)", columns,
                      std::max<std::int64_t>(report.rows / data.row_divisor, 1));
      const std::string file = scratch / "t.parquet";
      if (data.is_parquet) run(engine, fmt::format("COPY ({}) TO '{}'", rows, file));
      run(engine, data.is_parquet ? fmt::format("CREATE VIEW t AS FROM '{}'", file)
                                  : "CREATE TABLE t AS " + rows);
      compare_queries(report, engine, data,
                      fmt::format("{}{} NULLs",
                                  !has_text    ? ""
                                  : is_chinese ? "Chinese, "
                                               : "ASCII, ",
                                  has_nulls ? "10%" : "no"));
      run(engine, data.is_parquet ? "DROP VIEW t" : "DROP TABLE t");
    }
  }
}

}  // namespace udfkit::bench
