// The functions of hive.so in the shell, beside DuckDB's own in DuckDB's SQL.
#include <cmath>
#include <duckdb/common/string_util.hpp>
#include <set>

#include "hive_twins.hpp"
#include "own_sql.hpp"
#include "shell.hpp"

namespace udfkit::bench {
namespace {

constexpr double target_of_each = 1.3;
constexpr double target_of_mean = 0.7;

struct Language {
  std::string name;
  std::string words;
};

const Language languages[] = {
    {"ASCII", "the Quick brown fox jumps over a lazy Dog while Seven wizards box with strangers"},
    {"Chinese",
     "一行 中文字 数据仓库 的 用户 函数 在 查询 里面 运行得 很快 而且 结果 正确 北京市"}};

// pick(j, n) is the row's j-th random number below n, and word(j) its j-th random word.
constexpr std::string_view ordinary_columns = R"(
  pick(r, 1, 1000000)::int AS i, pick(r, 2, 1000000000000) AS n, 1 + pick(r, 3, 20)::int AS k,
  pick(r, 4, 1000)::int AS g, (1 + pick(r, 5, 100000000)) / 99991 AS x, pick(r, 6, 2000000) / 997 - 1000 AS y,
  pick(r, 7, 2000001) / 1e6 - 1 AS unit, (pick(r, 8, 10000000) / 1000)::decimal(12,3) AS money,
  (pick(r, 9, 500) / 20)::decimal(12,3) AS price,
  date '1990-01-01' + pick(r, 10, 15000)::int AS d, date '1990-01-01' + pick(r, 11, 15000)::int AS d2,
  make_timestamp(1000000 * (700000000 + pick(r, 12, 1000000000))) AS ts,
  d::varchar AS d_text, ts::varchar AS ts_text,
  word(r, 1) AS word, list_slice([word, word(r, 2), word(r, 3), word(r, 4), word(r, 5)], 1, 1 + k % 5) AS words,
  array_to_string(words, ' ') || ' ' || pick(r, 13, 5000) || ' ' || word(r, 6) AS s,
  word(r, 7) || ' ' || word(r, 8) || ' ' || word(r, 9) AS s2,
  repeat(' ', k % 3) || s || repeat(' ', k % 4) AS padded,
  'item-' || n AS code, 'items-' || pick(r, 14, 1000000000) AS code2, hex(s) AS digits,
  'https://example.com/' || word || '/page?id=' || i || '&q=' || word(r, 2) AS url,
  to_json({id: i, tags: [word(r, 2), word(r, 3)], user: {name: word, score: k}, text: s})::varchar AS json,
  encode(s) AS bytes, base64(bytes) AS base64_text, n::varchar AS number_text,
  money::varchar AS money_text, epoch(ts)::bigint AS seconds,
  list_transform(words, each -> {word: each, size: length(each)}) AS pairs,
  if(k > 2, i, NULL) AS some_i, if(k > 2, s, NULL) AS some_s)";

std::string summary_of(Gives gives, std::string_view result) {
  const auto with = [&](const char* pattern) { return fmt::format(fmt::runtime(pattern), result); };
  switch (gives) {
    case Number: return with("duckdb.sum({})");
    case Boolean: return with("duckdb.count_if({})");
    case Bytes: return with("duckdb.sum(duckdb.octet_length({}))");
    case Time: return with("duckdb.max({})");
    case Array: return with("duckdb.sum(duckdb.len({}))");
    case Map: return with("duckdb.sum(duckdb.cardinality({}))");
    case Struct: return with("duckdb.sum(duckdb.struct_extract({}, 'col1'))");
    case Hash: return with("duckdb.max({}) != 0");
    case Estimate: return with("duckdb.count({})");
    default: return with("duckdb.sum(duckdb.strlen({}))");
  }
}

std::string query_of(Gives gives, std::string_view call, bool is_aggregate) {
  if (gives != Rows && gives != Positions && !is_aggregate)
    return fmt::format("SELECT {} FROM t", summary_of(gives, call));
  return fmt::format("SELECT {} FROM (SELECT {} FROM t{}) results({}result)",
                     summary_of(gives, "result"), call, is_aggregate ? " GROUP BY g" : "",
                     gives == Positions ? "place, " : "");
}

// Sums of doubles differ in their last digits.
std::string rounded(const std::string& answer) {
  char* end = nullptr;
  const double number = std::strtod(answer.c_str(), &end);
  return *end == '\0' && !answer.empty() ? fmt::format("{:.5g}", number) : answer;
}

std::string name_of(const Twin& twin) {
  return std::string(twin.hive.substr(0, twin.hive.find('(')));
}

void require_all_functions(loader::Session& session) {
  const auto others = duckdb::StringUtil::Split(std::string(without_twin), ' ');
  std::set<std::string> listed(others.begin(), others.end());
  for (const Twin& twin : row_twins) listed.insert(name_of(twin));
  for (const Twin& twin : aggregate_twins) listed.insert(name_of(twin));
  std::vector<std::string> missing;
  for (const std::string& name : session.function_names()) {
    const auto function = session.find_function(name);
    if (function && function->is_built_in && function->plugin && !listed.contains(name))
      missing.push_back(name);
  }
  if (!missing.empty())
    throw loader::Error(fmt::format("hive_twins.hpp lacks {}", fmt::join(missing, ", ")));
}

void fill_table(duckdb::Connection& connection, const Language& language, std::int64_t rows) {
  run(connection, fmt::format(R"(
    SET threads = 2;
    CREATE OR REPLACE MACRO pick(r, j, n) AS (hash(hash(r) // 2 + j::ubigint) % n::ubigint)::bigint;
    CREATE OR REPLACE MACRO word(r, j) AS string_split('{}', ' ')[1 + pick(r, 100 + j, 15)];
    CREATE OR REPLACE TABLE t AS SELECT {} FROM range({}) rows(r);
    SET threads = 1)",
                              language.words, ordinary_columns, rows));
}

double compare_twin(Report& report, shell::Engine& engine, const Twin& twin, const Pairing& pairing,
                    const std::string& call, bool is_aggregate) {
  const std::string ours = query_of(twin.gives, call, is_aggregate);
  const std::string theirs = duckdb::StringUtil::Replace(
      query_of(twin.gives, twin.duckdb.empty() ? twin.hive : twin.duckdb, is_aggregate), "duckdb.",
      "");
  return report.compare(
      pairing, [&] { return rounded(run(engine, ours)); },
      [&] { return rounded(run(engine.connection(), theirs)); });
}

// The shell leaves these to DuckDB. Under another name they run as they do in other engines.
void compare_replaced(Report& report, shell::Engine& engine, const std::string& variant) {
  for (const Twin& twin : row_twins) {
    const std::string name = name_of(twin);
    const std::string work = "hive.so as a plugin, " + std::string(twin.hive);
    if (std::ranges::count(replaced_in_shell, name) == 0 || !report.wants(work)) continue;
    run(engine, fmt::format("CREATE OR REPLACE TEMPORARY FUNCTION own_{0} AS 'hive.{0}'", name));
    compare_twin(report, engine, twin, {work, "DuckDB's", target_of_each, variant},
                 "own_" + std::string(twin.hive), false);
  }
}

// A function with several rows counts once, with the mean of their ratios.
void compare_twins(Report& report, shell::Engine& engine, const std::string& variant) {
  std::map<std::string, std::vector<double>> ratios;
  const auto compare = [&](const Twin& twin, bool is_aggregate) {
    const std::string call(twin.hive);
    if (!report.wants("hive " + call)) return;
    ratios[name_of(twin)].push_back(
        compare_twin(report, engine, twin, {"hive " + call, "DuckDB's", target_of_each, variant},
                     call, is_aggregate));
  };
  for (const Twin& twin : row_twins) compare(twin, false);
  for (const Twin& twin : aggregate_twins) compare(twin, true);
  if (ratios.empty()) return;
  std::vector<double> means;
  for (const auto& [name, own] : ratios) means.push_back(geometric_mean(own));
  report.add(fmt::format("hive.so, {}: the geometric mean of {} functions, with a target of {}",
                         variant, means.size(), target_of_mean),
             geometric_mean(means), "x");
}

}  // namespace

void time_hive_functions(Report& report) {
  const loader::Host host(host_options());
  shell::Engine engine(host);
  run(engine, "SET TimeZone=UTC");
  run(engine, "ADD JAR " UDFKIT_BINARY_DIR "/plugins/hive.so");
  for (const Language& language : std::span(languages, report.has_variants ? 2 : 1)) {
    fill_table(engine.connection(), language, report.large_rows());
    compare_twins(report, engine, language.name);
    compare_replaced(report, engine, language.name);
  }
  require_all_functions(engine.session());
}

}  // namespace udfkit::bench
