#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "support/fence.hpp"
#include "support/versions.hpp"

namespace udfkit::suite {
namespace {

// A child that does nothing until this ends.
struct IdleChild {
  IdleChild() {
    if (id == 0) pause();
    // A signal can stop it only after the fork's handlers have run.
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  IdleChild(const IdleChild&) = delete;
  ~IdleChild() {
    kill(id, SIGKILL);
    waitpid(id, nullptr, 0);
  }

  const pid_t id = fork();
};

}  // namespace

TEST_CASE_FIXTURE(WithFencedSession, "a child calls what its parent had bound, in its own worker") {
  const Call row({{"bigint", "[1]"}});
  const auto where = bind("process_id", row)->make_scalar();
  const auto rows = bind("nap_rows", row)->make_table();
  const auto sum = bind("nap_sum", row);
  const auto worker = [&] { return to_json(where->evaluate(row.batch(), 0)).dump(); };
  const std::string parents = worker();
  REQUIRE(count_rows(*rows, row) == 1);
  CHECK(in_child([&] {
          loader::Groups groups(*sum);
          groups.iterate(row.batch(), {});
          return (worker() == parents ? "shared " : "own ") +
                 std::to_string(count_rows(*rows, row)) + to_json(groups.terminate(0, 1)).dump();
        }) == "own 1[1]");
  CHECK(worker() == parents);
}

TEST_CASE_FIXTURE(WithFencedSession, "state in the parent's worker is an error in a child only") {
  const Call row({{"bigint", "[1]"}});
  const Call none({});
  auto counter = bind("sequence_number", none)->make_scalar();
  auto running = bind("running", row)->make_table();
  std::optional<loader::Groups> groups(*bind("nap_sum", row));
  counter->evaluate(none.batch(), 0);
  count_rows(*running, row);
  groups->iterate(row.batch(), {});
  const std::string cause = "the process that this one was forked from";
  CHECK_HAS(in_child([&] { return to_json(counter->evaluate(none.batch(), 0)).dump(); }), cause);
  CHECK_HAS(in_child([&] { return std::to_string(count_rows(*running, row)); }), cause);
  CHECK_HAS(in_child([&] { return to_json(groups->terminate(0, 1)).dump(); }), cause);
  CHECK(in_child([&] {
          counter.reset();
          running.reset();
          groups.reset();
          session.reset();
          return "released";
        }) == "released");
  CHECK(to_json(counter->evaluate(none.batch(), 0)).dump() == "[2]");
  CHECK(to_json(groups->terminate(0, 1)).dump() == "[1]");
}

// ASan's allocator is itself left locked in a child, if another thread was in it.
#ifndef __SANITIZE_ADDRESS__
TEST_CASE_FIXTURE(WithFencedSession, "a child finds nothing locked, whatever other threads do") {
  std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      run("create database if not exists a");
      evaluate(*session, "nap", {{"bigint", "[1]"}});
      run("drop database if exists a");
    }
  });
  for (int round = 0; round < 20; ++round) {
    CHECK(in_child([&] {
            alarm(30);
            run("create database child" + std::to_string(round));
            return evaluate(*session, "nap", {{"bigint", "[2]"}});
          }) == "[2]");
  }
}
#endif

TEST_CASE_FIXTURE(WithVersions, "an idle child keeps neither the home's lock nor a lease") {
  run("add jar " + source);
  const std::string lock = home + "/lock";
  const int held = open(lock.c_str(), O_RDWR);
  REQUIRE(flock(held, LOCK_EX) == 0);
  std::jthread writer([&] { run("create database a"); });
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  const IdleChild child;
  flock(held, LOCK_UN);
  close(held);
  writer.join();
  REQUIRE(suite::run({"flock", "--nonblock", lock, "true"}).status == 0);
  run("delete jars");
  CHECK(host.collect_garbage().size() == 1);
}

TEST_CASE_FIXTURE(WithVersions, "a child that uses a file has a lease of its own") {
  run("add file " + folder.write("words.txt", "a"));
  run("create " + creation());
  const loader::Function found = function("v");
  const std::string stored = found.file_paths().at("words.txt");
  const auto is_leased = [&] {
    return read_file("/proc/self/maps").find(stored) != std::string::npos;
  };
  CHECK(in_child([&] {
          const std::string before = is_leased() ? "inherited" : "none";
          Call({{"bigint", "[1]"}}).bind(found);
          return before + (is_leased() ? ", own" : ", none");
        }) == "none, own");
}

}  // namespace udfkit::suite
