// Each kind of function through each engine's SQL, beside that engine's nearest built-in.
#include <duckdb/main/database.hpp>

#include "own_sql.hpp"
#include "sqlite.hpp"

namespace udfkit::bench {
namespace {

struct Kind {
  std::string work;
  std::string beside;
  std::string ours;
  std::string theirs;
};

using Run = std::function<std::string(const std::string& sql)>;

// The same in DuckDB and SQLite.
std::string make_table(std::int64_t rows, const std::string& numbers) {
  return fmt::format(R"(CREATE TABLE t AS SELECT
    CAST(i * 7919 % 1000003 AS int) AS a, CAST(i * 31 % 1000 AS int) AS b, CAST(i % 9973 AS double) AS x,
    substr('   ', 1, i % 4) || 'a line of text ' || (i * 7919 % 100000007) || substr('  ', 1, i % 3) AS s,
    substr('pop|pop|', 1, i % 3 * 4) || 'classic rock|' || (i * 7919 % 100000007) AS tags FROM ({}))",
                     fmt::format(fmt::runtime(numbers), rows));
}

const std::string duckdb_numbers = "SELECT * FROM range({}) r(i)";

std::vector<Kind> common_kinds(const std::string& own, const std::string& length) {
  const std::string grouped = "SELECT round(sum(m)) FROM (SELECT {}(x) AS m FROM t GROUP BY b)";
  const auto of = [](const std::string& query, const std::string& part) {
    return fmt::format(fmt::runtime(query), part);
  };
  const std::string lengths = "SELECT sum(" + length + "({}(s))) FROM t";
  const std::string whole = "SELECT round({}(x)) FROM t";
  return {{"test_add", "+", "SELECT sum(test_add(a, b)) FROM t", "SELECT sum(a + b) FROM t"},
          {"strip", "trim", of(lengths, "strip"), of(lengths, own + "trim")},
          {"mean", "avg", of(whole, "mean"), of(whole, own + "avg")},
          {"mean in groups", "avg", of(grouped, "mean"), of(grouped, own + "avg")}};
}

std::vector<Kind> duckdb_kinds(const std::string& own) {
  std::vector<Kind> kinds = common_kinds(own, "strlen");
  kinds.push_back({"csm_explode in FROM", "unnest",
                   "SELECT sum(strlen(tag)) FROM t, csm_explode(t.tags)",
                   "SELECT sum(strlen(tag)) FROM (SELECT unnest(string_split(tags, '|')) AS tag "
                   "FROM t)"});
  return kinds;
}

void compare_kinds(Report& report, const std::string& engine, const Run& run_sql,
                   const std::string& numbers, const std::vector<Kind>& kinds) {
  for (const std::int64_t rows : {report.large_rows(), Report::small_rows}) {
    run_sql(make_table(rows, numbers));
    const auto side = [&](const std::string& sql) {
      return Report::Side([&, sql] {
        for (int run = 1; rows == Report::small_rows && run < Report::small_runs; ++run)
          run_sql(sql);
        return run_sql(sql);
      });
    };
    for (const Kind& kind : kinds) {
      if (!report.wants(engine + ", " + kind.work)) continue;
      report.compare({engine + ", " + kind.work, kind.beside, 1.3, fmt::format("{} rows", rows)},
                     side(kind.ours), side(kind.theirs));
    }
    run_sql("DROP TABLE t");
  }
}

const std::string create_plugin = "CREATE TEMPORARY PLUGIN t USING JAR " + tutorial_plugin;

}  // namespace

void time_shell(Report& report) {
  const loader::Host host(host_options());
  shell::Engine engine(host);
  run(engine, "SET threads=1");
  std::vector<Kind> kinds = duckdb_kinds("duckdb.");
  const std::string long_arrays = "(SELECT duckdb.list(a) AS l FROM t GROUP BY b % 20)";
  kinds.push_back(
      {"size beside explode", "len beside unnest",
       "SELECT sum(size(l) + e) FROM " + long_arrays + " LATERAL VIEW explode(l) v AS e",
       "SELECT sum(duckdb.len(l) + e) FROM (SELECT l, unnest(l) AS e FROM " + long_arrays + ")"});
  compare_kinds(
      report, "shell", [&](const std::string& sql) { return run(engine, sql); }, duckdb_numbers,
      kinds);
}

void time_files(Report& report) {
  struct Format {
    std::string name;
    std::string copy_options;
    std::string ours;    // With {0} for the file.
    std::string theirs;  // The same.
    double target;
  };
  const Format formats[] = {{"csv", "FORMAT csv", "'{0}'", "read_csv('{0}')", 2},
                            {"json", "FORMAT json", "'{0}'", "read_json('{0}')", 2},
                            {"parquet", "FORMAT parquet", "'{0}'", "read_parquet('{0}')", 1.3},
                            {"text", "FORMAT csv, HEADER false", "text_table",
                             "read_csv('{0}', names = [a, b, x, s, d])", 2}};
  const loader::Host host(host_options());
  shell::Engine engine(host);
  const std::filesystem::path folder = scratch / "files";
  for (const Format& format : formats) std::filesystem::create_directories(folder / format.name);
  run(engine, "SET threads=1");
  run(engine,
      fmt::format("CREATE EXTERNAL TABLE text_table (a int, b int, x double, s string, d date) "
                  "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '{}'",
                  (folder / "text").string()));
  for (const std::int64_t rows : {report.large_rows(), Report::small_rows}) {
    for (const Format& format : formats) {
      if (!report.wants("files, " + format.name)) continue;
      const std::string file = folder / format.name / ("t." + format.name);
      run(engine.connection(),
          fmt::format("{}; COPY (SELECT a, b, x / 8 AS x, trim(s) AS s, date '2020-01-01' + b AS d "
                      "FROM t) TO '{}' ({}); DROP TABLE t",
                      make_table(rows, duckdb_numbers), file, format.copy_options));
      const auto query = [&](const std::string& source) {
        return "SELECT sum(a) + sum(b) + sum(x * 8)::bigint + sum(strlen(s)) + count(d) FROM " +
               fmt::format(fmt::runtime(source), file);
      };
      report.compare(
          {"files, " + format.name, "DuckDB's reader", format.target, fmt::format("{} rows", rows)},
          [&] {
            // The shell keeps what it has learnt of a file until that changes.
            std::filesystem::last_write_time(file, std::filesystem::file_time_type::clock::now());
            return run(engine, query(format.ours));
          },
          [&] { return run(engine.connection(), query(format.theirs)); });
    }
  }
}

void time_extension(Report& report) {
  setenv("UDFKIT_HOME", (scratch / "home").c_str(), 1);
  duckdb::DBConfig config;
  config.options.allow_unsigned_extensions = true;
  config.options.maximum_threads = 1;
  duckdb::DuckDB database(nullptr, &config);
  duckdb::Connection connection(database);
  run(connection, "LOAD '" UDFKIT_BINARY_DIR "/lib/udfkit.duckdb_extension'");
  run(connection, "SELECT udfkit('" + create_plugin + "')");
  compare_kinds(
      report, "extension", [&](const std::string& sql) { return run(connection, sql); },
      duckdb_numbers, duckdb_kinds(""));
}

void time_sqlite(Report& report) {
  const Sqlite query(scratch / "home");
  query("SELECT udfkit('" + create_plugin + "')");
  add_functions_by_hand(query.handle());
  std::vector<Kind> kinds = common_kinds("", "length");
  const std::string frame =
      "SELECT round(sum(m)) FROM (SELECT {}(b) OVER (ROWS 999 PRECEDING) AS m FROM t)";
  kinds.insert(
      kinds.end(),
      {{"test_add", "a C function", kinds[0].ours, "SELECT sum(add_by_hand(a, b)) FROM t"},
       {"strip", "a C function", kinds[1].ours, "SELECT sum(length(strip_by_hand(s))) FROM t"},
       {"mean in a frame", "avg", fmt::format(fmt::runtime(frame), "mean"),
        fmt::format(fmt::runtime(frame), "avg")},
       {"csm_explode", "json_each", "SELECT sum(length(tag)) FROM t, csm_explode(t.tags)",
        R"(SELECT sum(length(value)) FROM t, json_each('["' || replace(tags, '|', '","') || '"]'))"}});
  compare_kinds(report, "SQLite", std::cref(query),
                "WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < {}) "
                "SELECT i FROM r",
                kinds);
}

}  // namespace udfkit::bench
