#include <spdlog/logger.h>
#include <spdlog/sinks/ostream_sink.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <csignal>
#include <list>
#include <sstream>
#include <thread>

#include "support/versions.hpp"

namespace udfkit::suite {
namespace {

using boost::replace_all_copy;

struct WithMetastore : WithVersions {
  WithMetastore() { run("create " + creation()); }

  void save(std::string_view text) const { folder.write("home/metastore.json", text); }
  Lines command(const std::string& script) const {
    return {binary_dir / "bin/udfkit", "--home", home, "-e", script};
  }
  void open_to_all_users() const {
    fs::permissions(folder.path(), static_cast<fs::perms>(0755));
    fs::permissions(source, static_cast<fs::perms>(0644));
  }
};

}  // namespace

TEST_CASE_FIXTURE(WithMetastore, "16 processes write at once, beside gc, and nothing is lost") {
  std::list<Process> writers;
  for (int writer = 0; writer < 16; ++writer) {
    std::string script;
    for (int each = 0; each < 5; ++each)
      script += "create " + creation("f" + std::to_string(writer * 5 + each)) + ";";
    writers.emplace_back(command(script));
  }
  for (Process& writer : writers) {
    host.collect_garbage();
    CHECK(writer.wait().errors == "");
  }
  CHECK(run("show functions like 'default.f*'").size() == 80);
  CHECK(version("f79") == "version 1");
}

TEST_CASE_FIXTURE(WithMetastore, "200 kills leave each reported change, and at most one more") {
  std::mt19937 random(3);
  // The kills fall within a few writes, however slow this build is.
  const auto start = std::chrono::steady_clock::now();
  execute(*session_of_another_host(), "create " + creation("f1"));
  const auto window = 3 * (std::chrono::steady_clock::now() - start);
  std::size_t count = 2;
  for (int round = 0; round < 200; ++round) {
    int reports[2];
    REQUIRE(pipe(reports) == 0);
    const pid_t writer = fork();
    if (writer == 0) {
      const auto own = session_of_another_host();
      for (std::size_t next = count; write(reports[1], "+", 1) == 1; ++next)
        execute(*own, "create " + creation("f" + std::to_string(next)));
      _exit(1);
    }
    close(reports[1]);
    char started[1 << 16];
    REQUIRE(read(reports[0], started, 1) == 1);
    std::this_thread::sleep_for(window * (random() % 1000) / 1000);
    kill(writer, SIGKILL);
    waitpid(writer, nullptr, 0);
    count += static_cast<std::size_t>(read(reports[0], started, sizeof started));
    close(reports[0]);
    const std::size_t stored = execute(*session_of_another_host(), "show functions").size();
    REQUIRE((stored == count || stored == count + 1));
    count = stored;
  }
  CHECK(count > 2);
  run("drop function v");
  CHECK(std::distance(fs::directory_iterator(home), {}) == 4);
}

TEST_CASE_FIXTURE(WithMetastore,
                  "a full disk fails the statement and loses nothing" * may_be_skipped) {
  if (suite::run({"unshare", "--map-root-user", "--mount", "true"}).status != 0) {
    return skip("this machine lets no small disk be mounted");
  }
  const std::string script = R"(
    mount -t tmpfs -o size=2m,mode=700 none "$HOME" && "$0" --home ~ -e "create $1"
    cat /dev/zero >~/ballast 2>/dev/null
    "$0" --home ~ -e "create database more" || "$0" --home ~ -e "show databases; show functions like 'default.*'"
    ls ~)";
  const Finished finished = suite::run({"unshare", "--map-root-user", "--mount", "sh", "-c", script,
                                        binary_dir / "bin/udfkit", creation()},
                                       {.environment = {"HOME=" + home}});
  CHECK_HAS(finished.errors, "metastore.json: No space left on device");
  CHECK(finished.output ==
        "default\ndefault.v\nballast\nlock\nmetastore.json\nmetastore.last-good.json\nplugins\n");
}

TEST_CASE_FIXTURE(WithMetastore, "a read-only home serves its functions and refuses changes") {
  open_to_all_users();
  suite::run({"chmod", "-R", "a+rX,a-w", home});
  const std::string answer = as_ordinary_user([&] {
    const auto own = session_of_another_host();
    return version_of(*own) + error_of([&] { execute(*own, "create " + creation("w")); });
  });
  suite::run({"chmod", "-R", "u+w", home});
  CHECK_HAS(answer, "version 1cannot write to the home");
}

TEST_CASE_FIXTURE(WithMetastore, "a group shares a home") {
  const std::string team = folder / "team";
  open_to_all_users();
  fs::create_directory(team);
  if (geteuid() == 0) REQUIRE(chown(team.c_str(), 0, 65534) == 0);
  fs::permissions(team, static_cast<fs::perms>(02770));
  const auto start = [&] { return loader::Host({.home = team}).start_session(); };
  execute(*start(), "create " + creation());
  build(2);
  CHECK(as_ordinary_user([&] {
          std::string first = version_of(*start());
          execute(*start(), "reload function v");
          return first;
        }) == "version 1");
  CHECK(version_of(*start()) == "version 2");
  CHECK(fs::status(team + "/metastore.json").permissions() == static_cast<fs::perms>(0660));
  CHECK(fs::status(metastore).permissions() == static_cast<fs::perms>(0600));
}

TEST_CASE_FIXTURE(WithMetastore, "a damaged file is named, kept, and can be restored") {
  const std::string good = read_file(metastore);
  const std::pair<std::string, std::string> damages[] = {
      {"", "line 1, column 1"},
      {good.substr(0, good.find("jars")), "line 8"},
      {good + std::string(8, '\0'), "line 11 has a NUL byte"},
      {replace_all_copy(good, "\"class\"", "\"klass\""),
       "function 1 (default.v), the key \"klass\""},
      {replace_all_copy(good, digest_of(source), "../../x"), "is not 64 hexadecimal digits"},
      {replace_all_copy(good, "default.v", "lost.v"), "its database is not in"},
      {replace_all_copy(good, "\n}", ", \"functions\": []}"),
       "the key \"functions\" stands twice"}};
  run("create temporary " + creation("t"));
  for (const auto& damage : damages) {
    save(damage.first);
    CHECK_FAILS(version(), metastore + " is damaged: ");
    CHECK_FAILS(run("create " + creation("w")), damage.second);
    CHECK_FAILS(host.collect_garbage(), "udfkit restore");
    CHECK(version("t") == "version 1");
    CHECK(!session->find_function("upper"));
    CHECK(read_file(host.restore_metastore().value()) == damage.first);
    CHECK(version() == "version 1");
  }
  CHECK_FAILS(host.restore_metastore(), "is not damaged");
  fs::remove(metastore);
  CHECK_FAILS(run("create database d"), "is missing");
  CHECK(suite::run({binary_dir / "bin/udfkit", "restore", "--home", home}).status == 0);
  CHECK(read_file(metastore) == good);
}

TEST_CASE_FIXTURE(WithMetastore, "a later format is never overwritten") {
  const std::string later = R"({"format": 99, "things": ["default.v"]})";
  save(later);
  CHECK_FAILS(version(), metastore + " has \"format\": 99, from a later udfkit");
  CHECK_FAILS(run("create database d"), "later udfkit");
  CHECK_FAILS(host.restore_metastore(), "later udfkit");
  run("create temporary " + creation());
  CHECK(version() == "version 1");
  CHECK(read_file(metastore) == later);
}

TEST_CASE_FIXTURE(WithMetastore, "a file that an editor saved reads the same") {
  const std::string good = read_file(metastore);
  save("\uFEFF" + replace_all_copy(Json::parse(good).dump(1, '\t'), "\n", "\r\n"));
  CHECK(version() == "version 1");
  run("create database d");
  run("drop database d");
  CHECK(read_file(metastore) == good);
}

TEST_CASE_FIXTURE(WithMetastore, "an unchanged file is parsed once") {
  std::ostringstream log;
  const auto logger =
      std::make_shared<spdlog::logger>("t", std::make_shared<spdlog::sinks::ostream_sink_st>(log));
  logger->set_pattern("%v");
  logger->set_level(spdlog::level::debug);
  const auto own = loader::Host({.home = home, .logger = logger}).start_session();
  version_of(*own);
  execute(*own, "create database d");
  execute(*own, "show functions");
  CHECK(log.str() == "parsing " + metastore + "\n");
}

// Never edit the fixture. Its made-up digests stand for the plugins of this build.
TEST_CASE_FIXTURE(WithVersions, "a home of format 1 opens whole") {
  fs::copy(source_dir / "tests/loader/format1", home, fs::copy_options::recursive);
  std::string text = read_file(metastore);
  for (const auto& [letter, name] : {std::pair{'a', "version1"}, {'b', "dictionary"}}) {
    boost::replace_all(text, std::string(64, letter), digest_of(plugin(name)));
    fs::copy_file(plugin(name), home + "/plugins/" + digest_of(plugin(name)) + ".so");
  }
  folder.write("home/metastore.json", text);
  CHECK(run("show databases") == Lines{"default", "empty", "sales"});
  CHECK(version() == "version 1");
  CHECK(call("sales.genre", {{"string", R"(["a"])"}, {"string", R"(["w.tsv"])", true}}) ==
        R"(["format 1"])");
  const std::string described = joined(run("describe function extended sales.genre"));
  CHECK_HAS(described, "Resource:/opt/插件/dictionary.so");
  CHECK_HAS(described, "Resource:hdfs:///udf/v.so");
  CHECK_HAS(described, "Created:2026-12-31T11:00:00Z by etl");
  run("rollback function sales.genre");
  CHECK_HAS(joined(run("describe function extended sales.genre")), "Function class:Version");
  CHECK(function("sales.genre").is_fenced);
}

}  // namespace udfkit::suite
