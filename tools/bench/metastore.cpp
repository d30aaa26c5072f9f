#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "shell.hpp"

namespace udfkit::bench {
namespace {

namespace fs = std::filesystem;

const std::string create_from_plugin = " AS 'tutorial.Strip' USING JAR '" + tutorial_plugin + "'";

// Copies one real entry, and then lets the loader write the file in its own layout.
fs::path make_home(int function_count) {
  fs::path home = scratch / fmt::format("home-{}", function_count);
  const auto session = loader::Host({.home = home}).start_session();
  session->execute(loader::parse_statement("CREATE FUNCTION f" + create_from_plugin).value());
  auto metastore = nlohmann::json::parse(std::ifstream(home / "metastore.json"));
  for (int index = 1; index < function_count; ++index) {
    nlohmann::json copy = metastore["functions"][0];
    copy["name"] = fmt::format("default.function_{}", index);
    metastore["functions"].push_back(copy);
  }
  std::ofstream(home / "metastore.json") << metastore;
  session->execute(loader::CreateDatabase{"other"});
  return home;
}

struct Times {
  std::vector<double> start_up;
  std::vector<double> create;
  std::vector<double> statement;
};

void measure(const fs::path& home, Times& times) {
  constexpr int statements = 100;
  std::optional<shell::Engine> engine;
  const auto query = [&] {
    if (run(*engine, "SELECT f(' a ')") != "a")
      throw loader::Error("the permanent function gave a wrong answer");
  };
  times.start_up.push_back(milliseconds_of([&] {
    engine.emplace(loader::Host(host_options(home)));
    query();
  }));
  times.create.push_back(
      milliseconds_of([&] { run(*engine, "CREATE FUNCTION g" + create_from_plugin); }));
  times.statement.push_back(milliseconds_of([&] {
                              for (int statement = 0; statement < statements; ++statement) query();
                            }) /
                            statements);
  run(*engine, "DROP FUNCTION g");
}

}  // namespace

void time_metastore(Report& report) {
  const fs::path small_home = make_home(1);
  const fs::path large_home = make_home(10'000);
  Times small;
  Times large;
  for (int round = 0; round < report.rounds; ++round) {
    measure(small_home, small);
    measure(large_home, large);
  }
  for (const auto& [work, member] : {std::pair{"start-up to the first result", &Times::start_up},
                                     {"one CREATE", &Times::create},
                                     {"a later statement", &Times::statement}}) {
    report.add(fmt::format("{}, with 1 permanent function", work), median(small.*member), "ms");
    report.add(fmt::format("{}, with 10,000", work), median(large.*member), "ms");
  }
}

}  // namespace udfkit::bench
