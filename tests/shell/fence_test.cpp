#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <thread>

#include "support/session.hpp"
#include "support/sql.hpp"
#include "support/versions.hpp"

namespace udfkit::suite {
namespace {

struct WithFence : WithSql {
  WithFence() : WithSql(true) { sql("set udfkit.fence.memory=48"); }

  static std::string query_for(std::size_t kind, const std::string& fault) {
    const std::string calls[] = {"duckdb.len(crash(i, '" + fault + "')) from range(9) t(i)",
                                 "crash_rows(i, '" + fault + "') from range(9) t(i)",
                                 "crash_sum(i, '" + fault + "') from range(9) t(i) group by i % 2"};
    return "select " + calls[kind];
  }
};

const std::pair<std::string, std::string> faults[] = {
    {"segfault", "it crashed: Segmentation fault"},
    {"abort", "it crashed: Aborted"},
    {"exit", "it called exit(0)"},
    {"overflow", "stack overflow"},
    {"allocate", "ran out of memory; its worker may use 48 MiB"},
    {"throw", "thrown"},
    {"close", "it c"},
    {"loop", "one call took more than"},
    {"chatter", "one call took more than"}};

std::ptrdiff_t count_entries(const std::string& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

std::ptrdiff_t count_children() {
  std::ptrdiff_t count = 0;
  for (const fs::path& thread : fs::directory_iterator("/proc/self/task"))
    count += std::ranges::count(read_file(thread / "children"), ' ');
  return count;
}

}  // namespace

TEST_CASE_FIXTURE(WithFence, "each fault fails its statement, with the function and the cause") {
  sql("set udfkit.fence.timeout=1");
  const std::string names[] = {"crash(", "crash_rows(", "crash_sum("};
  std::size_t turn = 0;
  for (const auto& fault : faults) {
    for (std::size_t kind = 0; kind < 3; ++kind) {
      if (fault.second.starts_with("one call") && turn++ % 2 == 1) continue;
      const std::string error = error_of([&] { sql(query_for(kind, fault.first)); });
      CHECK_HAS(error, names[kind] + "bigint, string): ");
      CHECK_HAS(error, fault.second);
      CHECK(sql("select crash_sum(i, '') from range(9) t(i)") == "36");
    }
  }
  CHECK_FAILS(sql(query_for(0, "initialize")), "crash(bigint, string): it crashed");
  CHECK_FAILS(sql("set udfkit.fence.timeout=soon; select crash(1, '')"),
              "must be a number of seconds");
}

TEST_CASE_FIXTURE(WithFence, "a soak of 1,000 faults leaves no memory, descriptors or children") {
  std::mt19937 random(6);
  const auto soak = [&](int count) {
    for (int round = 0; round < count; ++round) {
      const auto& fault = faults[random() % std::size(faults)];
      sql(fault.second.starts_with("one call") ? "set udfkit.fence.timeout=0.01"
                                               : "set udfkit.fence.timeout=30");
      // DuckDB itself keeps some 500 bytes of every GROUP BY in its queue of freed blocks.
      const std::string query = query_for(random() % 3, fault.first);
      const std::string error = error_of([&] { sql(query.substr(0, query.find(" group by"))); });
      REQUIRE_MESSAGE(error.starts_with("crash"), error);
    }
    sql("set udfkit.fence.timeout=30");
    CHECK(sql("select crash_sum(i, '') from range(9) t(i)") == "36");
  };
  sql("set udfkit.fence.memory=8");
  soak(200);
  const auto memory = mallinfo2().uordblks;
  const auto descriptors = count_entries("/proc/self/fd") - 2 * count_children();
  soak(1000);
  CHECK(mallinfo2().uordblks < memory + 200'000);
  CHECK(count_entries("/proc/self/fd") - 2 * count_children() == descriptors);
  CHECK(count_children() <= 4);  // One for each thread.
  CHECK(std::ranges::count(read_file("/proc/self/maps"), '\n') < 1500);
}

TEST_CASE_FIXTURE(WithFence, "a worker that scribbles on the shared memory cannot hurt the host") {
  int caught = 0;
  for (std::size_t round = 0; round < 60; ++round) {
    const std::string calls[] = {
        "max(crash(i, 'scribble')[0]) from range(300000) t(i)",
        "max(n) from range(300000) t(i) lateral view crash_rows(i, 'scribble') v",
        "max(s) from (select crash_sum(i, 'scribble') s from range(300000) t(i) group by i)"};
    const std::string error = error_of([&] { sql("select " + calls[round % 3]); });
    CHECK(error.find("INTERNAL") == std::string::npos);
    caught += error.find("reply cannot be used") != std::string::npos ? 1 : 0;
  }
  CHECK(caught > 0);
  CHECK(sql("select strip(' a')") == "a");
}

TEST_CASE_FIXTURE(WithFence,
                  "workers are reused, run side by side, and have none of the host's descriptors") {
  sql("set threads=1");
  const std::string worker = sql("select process_id(1)");
  CHECK(worker != std::to_string(getpid()));
  CHECK(sql("select process_id(1)") == worker);
  CHECK(count_entries("/proc/" + worker + "/fd") == 4);
  kill(std::stoi(worker), SIGKILL);
  while (read_file("/proc/" + worker + "/stat").find(") Z") == std::string::npos ||
         count_entries("/proc/" + worker + "/task") > 1)
    std::this_thread::yield();
  CHECK(sql("set threads=4; create table t as from range(3000000) r(i); select count(distinct "
            "process_id(i)) > 1 from t") == "true");
}

TEST_CASE_FIXTURE(WithFence, "states cross between workers through partials") {
  sql("set udfkit.fence.memory=1000; create table t as select i, i % 5000 g from range(600000) "
      "r(i)");
  CHECK(difference("select g, crash_sum(i, ''), sort_array(collect_list(i)) from t group by g",
                   "select g, sum(i), list(i order by i) from t group by g") == "0");
  CHECK(difference(
            "select crash_sum(i, '') over (order by i rows 300 preceding) from t where i < 150000",
            "select sum(i) over (order by i rows 300 preceding) from t where i < 150000") == "0");
}

TEST_CASE_FIXTURE(WithFence, "lost state is an error, and another session keeps its own") {
  const auto other = host.start_session();
  const Call rows({{"bigint", "[1,2]"}, {"string", R"([""])", true}});
  std::max_align_t memory[2] = {};
  void* const states[] = {&memory[0], &memory[1]};
  const auto ours = rows.bind(*engine.session().find_function("crash_sum"))->make_aggregate();
  const auto theirs = rows.bind(*other->find_function("crash_sum"))->make_aggregate();
  ours->create_states({states, 1});
  theirs->create_states({states + 1, 1});
  ours->iterate(rows.batch(), {states, 1});
  theirs->iterate(rows.batch(), {states + 1, 1});
  CHECK_FAILS(
      evaluate(engine.session(), "crash", {{"bigint", "[7]"}, {"string", R"(["abort"])", true}}),
      "Aborted");
  CHECK_FAILS(ours->terminate({states, 1}),
              "its worker process is lost, with all that it held, since crash(");
  CHECK(to_json(theirs->terminate({states + 1, 1})).dump() == "[3]");
}

TEST_CASE_FIXTURE(WithSql,
                  "FENCED is kept in the metastore, and the host never loads that plugin") {
  const std::string path =
      folder.write("own.so", read_file(plugin("crashing")) + "unlike any loaded");
  sql("add jar " + path +
      "; create temporary function t as 'crashing.Scalar' fenced;"
      "create function p as 'crashing.Scalar' using jar " +
      path + " fenced; reload function p");
  shell::Engine later(
      loader::Host({.home = folder / "home", .worker = binary_dir / "bin/udfkit-worker"}));
  Collector ignored;
  CHECK_FAILS(later.run("select p(7, 'segfault')", ignored), "it crashed");
  CHECK_FAILS(sql("select t(7, 'abort')"), "it crashed");
  CHECK_HAS(sql("describe function extended p"), "Fenced:yes");
  CHECK_HAS(sql("explain select t(1, '')"), "t(1, '')");
  CHECK(dlopen((folder / "home/plugins/" + digest_of(path) + ".so").c_str(),
               RTLD_NOW | RTLD_NOLOAD) == nullptr);
  shell::Engine unable(loader::Host({.home = folder / "home"}));
  CHECK_FAILS(unable.run("select p(1, '')", ignored), "this host has no worker program");
}

}  // namespace udfkit::suite
