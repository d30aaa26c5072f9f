#include <algorithm>
#include <csignal>
#include <random>
#include <thread>

#include "support/tool.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithTool, "a data file has all that was committed after a kill at any moment") {
  const std::string steps[] = {
      "alter table t alter a type string using cast(a as string)",
      "alter table t alter a type int using cast(a as int)",
      "create or replace table d(a int default cast('1' as int) check (a / 2 < 9), b as (a / 2))",
      "begin; alter table t add column b string default upper('x'); update t set a = a; commit",
      "alter table t drop column b",
      "create or replace view v as select nvl(a, 0) / 2 h from t"};
  std::string script;
  for (int round = 0; round < 200; ++round) {
    for (const std::string& step : steps)
      script += step + "; insert into log values (1); select 1;\n";
  }
  folder.write("steps.sql", script);
  std::mt19937 random(7);
  std::ptrdiff_t all_steps = 0;
  for (int trial = 0; trial < 8; ++trial) {
    const std::string data = folder / std::to_string(trial) + ".db";
    output_of({"--data", data, "-e",
               "create table t as select i::int a from range(100) r(i); create table log(n int)"});
    Process process(command({"--data", data, "-f", folder / "steps.sql"}));
    std::this_thread::sleep_for(std::chrono::milliseconds(100 + random() % 400));
    kill(process.id(), SIGKILL);
    const Finished killed = process.wait();
    CHECK(killed.errors == "");
    const std::ptrdiff_t done = std::ranges::count(killed.output, '\n');
    all_steps += done;
    CHECK(output_of({"--data", data, "-e",
                     "select sum(a::int), (select count(*) >= " + std::to_string(done) +
                         " from log) from t"}) == "4950\ttrue\n");
  }
  CHECK(all_steps > 0);
}

// Release 0.1.0 wrote it. Its log has an ALTER with a cast, and a view over 'codes.csv'.
TEST_CASE_FIXTURE(WithTool, "a data file that the first release was killed over opens whole") {
  fs::copy(source_dir / "tests/tools/first_data_file", folder.path());
  folder.write("codes.csv", "n,s\n1,5\n2,\"1,200\"\n");
  CHECK(output_of({"--data", "killed.db", "-e", "from t; from v"}) == "7\n8\n1\t5\n2\t1,200\n");
}

}  // namespace udfkit::suite
