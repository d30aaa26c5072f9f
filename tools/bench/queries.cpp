// Whole queries in the shell's engine.
#include "catalog/tool_access.hpp"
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
};

Query pair_of(Pairing pairing, const std::string& query, const std::string& ours,
              const std::string& theirs) {
  return {std::move(pairing), fmt::format(fmt::runtime(query), ours),
          fmt::format(fmt::runtime(query), theirs)};
}

const std::string sum_of = "SELECT sum({}) FROM t";
const std::string bytes_of = "SELECT sum(strlen({}(s))) FROM t";
const std::string few_means = "SELECT round(sum(m)) FROM (SELECT {}(x) AS m FROM t GROUP BY b)";
const std::string many_means =
    "SELECT round(sum(m) / 10) FROM (SELECT {}(x) AS m FROM t GROUP BY g)";
const std::string copying = "in-process, copying";

const std::vector<Data> all_data = {
    {"{null} (i * 7919 % 1000003)::int END AS a, (i * 31 % 1000)::int AS b, (i * 7919 % "
     "5000000)::int AS g, "
     "{null} (i % 9973)::double END AS x",
     {pair_of({"test_add", "native", 1.05}, sum_of, "test_add(a, b)", "native_add(a, b)"),
      pair_of({"mean, 1,000 groups", "avg", 1.1}, few_means, "mean", "duckdb.avg"),
      pair_of({"mean, 5M groups", "avg", 1.1}, many_means, "mean", "duckdb.avg"),
      pair_of({"ifsum", "sum with filter", 1.0}, "SELECT {} FROM t",
              "ifsum(a, b, '>=<=', 250, 750)",
              "duckdb.sum(a) FILTER (WHERE b >= 250 AND b <= 750)"),
      pair_of({"ifsum, a list", "sum with filter"}, "SELECT {} FROM t",
              "ifsum(a, b, 'in', 3, 250, 750)", "duckdb.sum(a) FILTER (WHERE b IN (3, 250, 750))"),
      pair_of({"collect_list", "list", 1.2},
              "SELECT sum(list_sum(l)) FROM (SELECT {}(a) AS l FROM t GROUP BY b)", "collect_list",
              "duckdb.list"),
      pair_of({"fenced test_add", "in-process"}, sum_of, "fenced_test_add(a, b)", "test_add(a, b)"),
      pair_of({"fenced mean", "in-process"}, few_means, "fenced_mean", "mean")}},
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
      pair_of({"fenced strip", copying, 1.5}, bytes_of, "fenced_strip", "strip")}},
    {"{null} 'q=' || {encoded} || (i * 7919 % 100003) END AS s",
     {pair_of({"urldecode", "url_decode", 0.8}, bytes_of, "urldecode", "duckdb.url_decode"),
      pair_of({"fenced urldecode", copying, 1.5}, bytes_of, "fenced_urldecode", "urldecode")}},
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
       "SELECT sum(strlen(tag)) FROM (SELECT unnest(string_split(s, '|')) AS tag FROM t)"}}}};

void compare_queries(Report& report, shell::Engine& engine, loader::ToolHooks& hooks,
                     const Data& data, const std::string& variant) {
  for (const Query& query : data.queries) {
    for (int threads = 1;
         threads <= (report.has_variants ? 2 : 1) && report.wants(query.pairing.work); ++threads) {
      run(engine, fmt::format("SET threads={}", threads));
      Pairing pairing = query.pairing;
      pairing.variant = fmt::format("{}, {} thread{}", variant, threads, threads > 1 ? "s" : "");
      const auto side = [&](const std::string& sql, bool has_views) {
        hooks.forbids_views = !has_views;
        return run(engine, sql);
      };
      report.compare(
          pairing, [&] { return side(query.ours, true); },
          [&] { return side(query.theirs, pairing.beside != copying); });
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
    const bool has_text = data.columns.ends_with(" s");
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
      const std::string rows = fmt::format("SELECT {} FROM range({}) r(i)", columns, report.rows);
      const std::string file = scratch / "t.parquet";
      if (data.is_parquet) run(engine, fmt::format("COPY ({}) TO '{}'", rows, file));
      run(engine, data.is_parquet ? fmt::format("CREATE VIEW t AS FROM '{}'", file)
                                  : "CREATE TABLE t AS " + rows);
      compare_queries(report, engine, hooks_of(host), data,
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
