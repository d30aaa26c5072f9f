// Installing a plugin, and statements over a large data file, through each kind of host.
#include <fstream>

#include "sqlite.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::bench {
namespace {

namespace fs = std::filesystem;

// Runs a function statement or a query.
using Run = std::function<std::string(const std::string&)>;
using Start = std::function<Run(const fs::path& home)>;

Run start_shell(const fs::path& home) {
  loader::HostOptions options = host_options(home);
  options.auxpath = {};
  return [engine = std::make_shared<shell::Engine>(loader::Host(options))](const std::string& sql) {
    return run(*engine, sql);
  };
}

Run start_sqlite(const fs::path& home) {
  return [query = std::make_shared<Sqlite>(home)](const std::string& sql) {
    return (*query)(
        sql.starts_with("SELECT") ? sql : "SELECT udfkit(" + loader::in_quotes(sql, '\'') + ")");
  };
}

Run start_loader(const fs::path& home) {
  const loader::Host host({.home = home, .worker = UDFKIT_BINARY_DIR "/bin/udfkit-worker"});
  return [session = host.start_session()](const std::string& statement) {
    return execute_script(*session, statement);
  };
}

// Each function has code of its own.
fs::path compile_functions(int count) {
  std::string code = "UDFKIT_PLUGIN(\"many\", \"1.0\");\n";
  for (int index = 0; index < count; ++index) {
    code += fmt::format(
        "struct F{0} {{ double evaluate(double x) const {{ return x + {0}; }} }};\n"
        "UDFKIT_FUNCTION(F{0}, .name = \"f{0}\", .summary = \"_FUNC_(x) - x plus {0}\");\n",
        index);
  }
  return compile_plugin(fmt::format("functions_{}", count), code);
}

// Into a new home, up to the point where its functions can be called.
double milliseconds_to_install(const Start& start, const fs::path& plugin) {
  static int homes = 0;
  const Run run = start(scratch / fmt::format("new-home-{}", ++homes));
  run("CREATE DATABASE first_write");
  return milliseconds_of([&] { run("CREATE PLUGIN p USING JAR '" + plugin.string() + "'"); });
}

}  // namespace

void time_installing(Report& report) {
  const fs::path plugins[] = {compile_functions(1), compile_functions(100)};
  for (const auto& [host, start] : {std::pair{"the loader", &start_loader},
                                    {"the shell", start_shell},
                                    {"SQLite", start_sqlite}}) {
    std::vector<double> times[2];
    for (int round = 0; round < 3 * report.rounds; ++round) {
      for (const int side : {0, 1})
        times[side].push_back(milliseconds_to_install(start, plugins[side]));
    }
    report.add(fmt::format("installing 1 function, in {}", host), median(times[0]), "ms");
    report.add(fmt::format("installing 100, in {}", host), median(times[1]), "ms");
    report.add("their ratio, which should be 2 at most", median(times[1]) / median(times[0]), "x");
  }
}

void time_data_file(Report& report) {
  const fs::path path = scratch / "large.tsv";
  std::ofstream file(path);
  for (int line = 0; file.tellp() < 100'000'000; ++line)
    file << fmt::format("key {0}\tthe value of the key {0}\n", line);
  file.close();
  for (const auto& [host, start, fence] : {std::tuple{"the shell", &start_shell, ""},
                                           {"the shell, fenced", start_shell, "FENCED"},
                                           {"SQLite", start_sqlite, ""}}) {
    const Run run = start(scratch / fmt::format("home of {}", host));
    run(fmt::format("CREATE PLUGIN d USING JAR '{}/plugins/dictionary.so', FILE '{}' {}",
                    UDFKIT_BINARY_DIR, path.string(), fence));
    std::vector<double> times;
    for (int round = 0; round <= report.rounds; ++round) {
      const std::string query = fmt::format(
          "SELECT dict_lookup(k, 'large.tsv') FROM (SELECT 'key {}' AS k) "
          "WHERE dict_lookup(k, 'large.tsv') IS NOT NULL",
          round);
      times.push_back(milliseconds_of([&] {
        if (run(query) != fmt::format("the value of the key {}", round))
          throw loader::Error("the dictionary gave a wrong answer");
      }));
    }
    report.add(fmt::format("the first statement over 100 MB, in {}", host), times[0], "ms");
    report.add("the second, which should take under 10 ms", times[1], "ms");
    report.add("the median of all", median(times), "ms");
  }
}

}  // namespace udfkit::bench
