#include <sys/wait.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <csignal>
#include <set>
#include <thread>

#include "support/units.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithUnit, "a home has format 2 only while it holds a plugin") {
  run("create function v as 'Version' using jar " + plugin("version1"));
  const std::string before = read_file(metastore);
  CHECK_HAS(before, "\"format\": 1,");
  run("create temporary " + creation("t"));
  run("drop plugin t");
  CHECK(read_file(metastore) == before);
  run("create " + creation());
  CHECK_HAS(read_file(metastore), "\"format\": 2,");
  run("drop plugin p");
  CHECK(read_file(metastore) == before);
}

// Never edit the fixture once it is released. Its made-up digests stand for the files of this
// build.
TEST_CASE_FIXTURE(WithUnit, "a home of format 2 opens whole, and is written back as it was") {
  fs::copy(source_dir / "tests/loader/format2", home, fs::copy_options::recursive);
  std::string text = read_file(metastore);
  for (const auto& [letter, file] : {std::pair{'a', plugin("unit1")},
                                     {'b', plugin("unit2")},
                                     {'c', plugin("dictionary")},
                                     {'d', plugin("pinning")},
                                     {'e', binary_dir / "tests/plugins/build1/libpinned.so"}}) {
    boost::replace_all(text, std::string(64, letter), digest_of(file));
    fs::copy_file(file, home + "/plugins/" + digest_of(file) + ".so");
  }
  folder.write("home/metastore.json", text);
  run("create database d");
  run("drop database d");
  CHECK(read_file(metastore) == text);
  CHECK(host.collect_garbage().empty());
  CHECK(function("pinned").library_files().size() == 1);
  run("use sales");
  CHECK(builds() == "22");
  CHECK(call("dict_lookup", {{"string", R"(["a"])"}, {"string", R"(["w.tsv"])", true}}) ==
        R"(["format 1"])");
  run("rollback plugin unit");
  CHECK(function("writer").is_fenced);
  CHECK(function("writer").digest() == digest_of(plugin("unit1")));
}

TEST_CASE_FIXTURE(WithUnit, "damage in a plugin's entry is named, and stops its functions") {
  run("create function v as 'Version' using jar " + plugin("version1"));
  run("create " + creation());
  const std::string good = read_file(metastore);
  const std::array<std::string, 3> damages[] = {
      {"\"plugin\":", "\"plug\":", "in plugin 1, the key \"plug\" is unknown"},
      {"\"default.p\"", "\"p\"", "its name is not database.plugin"},
      {"default.older", "other.older", "(default.p), 'other.older' is not default.function"},
      {"default.older", "default.reader", "default.reader stands twice"},
      {"default.older", "default.v", "default.v is a function of its own"},
      {"\"unit.Reader\"", "\"unit.Reader\", \"jar\": 1", "is no place in \"jars\""},
      {"\"unit.Reader\"", "\"unit.Reader\", \"jar\": -1", "is no place in \"jars\""}};
  for (const auto& damage : damages) {
    folder.write("home/metastore.json", boost::replace_all_copy(good, damage[0], damage[1]));
    CHECK_FAILS(builds(), damage[2]);
    CHECK_FAILS(run("show plugins"), "is damaged");
    run("create or replace temporary plugin t using jar " + plugin("tutorial"));
    CHECK(call("strip", {{"string", R"([" a"])"}}) == R"(["a"])");
    host.restore_metastore();
    CHECK(builds() == "11");
  }
  folder.write("home/metastore.json", boost::replace_all_copy(good, "unit.Reader", "unit.Raeder"));
  CHECK_FAILS(builds(), "RELOAD PLUGIN default.p");
  run("reload plugin p");
  CHECK(builds() == "11");
}

TEST_CASE_FIXTURE(WithUnit, "8 processes change plugins at once, beside gc, and nothing is lost") {
  run("create " + creation());
  std::list<Process> writers;
  for (int writer = 0; writer < 8; ++writer) {
    const std::string own = "d" + std::to_string(writer);
    std::string script = "create database " + own + ";";
    for (const char* build : {"unit1", "unit2", "unit1", "unit2"}) {
      for (const std::string& name : {own + ".p", std::string("p")})
        script += "create or replace plugin " + name + " using jar " + plugin(build) + ";";
    }
    script += "rollback plugin " + own + ".p; rollback plugin p";
    writers.emplace_back(Lines{binary_dir / "bin/udfkit", "--home", home, "-e", script});
  }
  for (Process& writer : writers) {
    host.collect_garbage();
    CHECK(writer.wait().errors == "");
  }
  CHECK(run("show plugins").size() == 9);
  CHECK(build_of(*session, "writer") == build_of(*session, "reader"));
  for (int writer = 0; writer < 8; ++writer) {
    run("use d" + std::to_string(writer));
    CHECK(builds() == "11");
  }
}

TEST_CASE_FIXTURE(WithUnit, "50 kills among upgrades and gc leave a plugin whole") {
  std::mt19937 random(17);
  // The kills fall within a few writes, however slow this build is.
  const auto start = std::chrono::steady_clock::now();
  run("create " + creation());
  const auto window = 4 * (std::chrono::steady_clock::now() - start);
  run("create or replace plugin p using jar " + plugin("unit2"));
  std::set<std::string> seen;
  for (int round = 0; round < 50; ++round) {
    const pid_t writer = fork();
    if (writer == 0) {
      // Each file is new to the home, and the one before the last becomes garbage.
      for (int step = 0;; ++step) {
        const std::string bytes = read_file(plugin(step % 2 == 0 ? "unit1" : "unit2"));
        folder.write("u.so", bytes + std::to_string(round) + " " + std::to_string(step));
        run("create or replace " + creation());
        host.collect_garbage();
        if (step % 3 == 0) run("rollback plugin p");
      }
    }
    std::this_thread::sleep_for(window * (random() % 1000) / 1000);
    kill(writer, SIGKILL);
    int status = 0;
    waitpid(writer, &status, 0);
    REQUIRE(WTERMSIG(status) == SIGKILL);
    host.collect_garbage();
    const auto other = session_of_another_host();
    for (int turn = 0; turn < 2; ++turn) {
      const std::string builds = builds_in(*other);
      seen.insert(builds + (other->find_function("older") ? " older" : "") +
                  (other->find_function("newer") ? " newer" : ""));
      execute(*other, "rollback plugin p");
    }
  }
  CHECK(seen == std::set<std::string>{"11 older", "22 newer"});
  host.collect_garbage();
  CHECK(std::distance(fs::directory_iterator(home + "/plugins"), {}) == 2);
}

}  // namespace udfkit::suite
