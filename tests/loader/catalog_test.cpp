#include <spdlog/logger.h>
#include <spdlog/sinks/ostream_sink.h>

#include <sstream>
#include <thread>

#include "support/session.hpp"

namespace udfkit::suite {
namespace {

const std::vector<Column> one_row{{"bigint", "[1]"}};
const std::vector<Column> padded{{"string", R"([" a "])"}};

}  // namespace

TEST_CASE_FIXTURE(WithSession, "temporary functions and jars belong to their session") {
  run("add jar " + plugin("tutorial"));
  CHECK_FALSE(session->find_function("strip"));
  run("create temporary function My_Strip as 'tutorial.Strip'");
  CHECK(call("MY_STRIP", padded) == R"(["a"])");
  const auto other = host.start_session();
  CHECK_FALSE(other->find_function("my_strip"));
  CHECK(execute(*other, "list jars").empty());
}

TEST_CASE_FIXTURE(WithSession,
                  "a class is found by its name, or by the last part where that is unique") {
  CHECK_FAILS(run("create temporary function f as 'Strip'"), "no plugin is added");
  run("add jar " + plugin("tutorial"));
  run("create temporary function f as 'Strip'");
  run("create temporary function g as 'MathUtils.addNumbers'");
  CHECK(function("f").info->class_name == "tutorial.Strip");
  CHECK_FAILS(run("create temporary function f as 'tutorial.Stripp'"),
              "tutorial.so has no class 'tutorial.Stripp'; did you mean 'tutorial.Strip'?");
  CHECK_FAILS(run("create temporary function f as 'tutorial.strip'"),
              "did you mean 'tutorial.Strip'?");
  run("add jars " + plugin("kinds") + " " + plugin("version1") + " " + plugin("version2"));
  CHECK_FAILS(run("create temporary function f as 'Echo'"), "could be kinds.Echo in");
  CHECK_FAILS(run("create temporary function f as 'Version'"), "choose one with USING JAR");
  CHECK(function("f").info->class_name == "tutorial.Strip");
}

TEST_CASE_FIXTURE(
    WithSession,
    "CREATE replaces unless IF NOT EXISTS, and DROP needs the function unless IF EXISTS") {
  run("create temporary function f as 'Strip' using jar " + plugin("tutorial"));
  run("create temporary function if not exists f as 'Mean'");
  CHECK(function("f").info->class_name == "tutorial.Strip");
  run("create or replace temporary function f as 'Mean'");
  CHECK(function("f").info->class_name == "tutorial.Mean");
  run("drop temporary function F");
  CHECK_FALSE(session->find_function("f"));
  CHECK_FAILS(run("drop temporary function f"), "there is no temporary function 'f'");
  run("drop temporary function if exists f");
}

TEST_CASE_FIXTURE(WithSession, "a statement that fails adds no jar") {
  CHECK_FAILS(run("add jars " + plugin("tutorial") + " absent.so"), "absent.so");
  CHECK_FAILS(run("create temporary function f as 'Nothing' using jar " + plugin("tutorial")),
              "has no class");
  CHECK(run("list jars").empty());
}

TEST_CASE_FIXTURE(
    WithSession,
    "ADD JAR of a rebuilt file moves functions to the new code, and a bound one keeps the old") {
  const std::string path = folder.write("v.so", read_file(plugin("version1")));
  run("create temporary function v as 'Version' using jar " + path);
  const Call row(one_row);
  const auto bound = row.bind(function("v"));
  folder.write("v.so", read_file(plugin("version2")));
  run("add jar " + folder / "home/../v.so");
  CHECK(run("list jars") == Lines{path});
  CHECK(call("v", one_row) == R"(["version 2"])");
  CHECK(to_json(bound->make_scalar()->evaluate(row.batch(), 0)).dump() == R"(["version 1"])");

  run("add jar " + folder.write("v.so", read_file(plugin("minimal"))));
  CHECK_FAILS(function("v"), "which the new build of " + path + " does not have");
}

TEST_CASE_FIXTURE(WithSession,
                  "the functions of a deleted jar fail until a jar has their class again") {
  run("create temporary function v as 'Version' using jar " + plugin("version1"));
  run("add jar " + plugin("tutorial"));
  run("delete jars unknown.so " + plugin("version1"));
  CHECK(run("list jar") == Lines{plugin("tutorial")});
  CHECK_FAILS(function("v"), "which was deleted");
  run("add jar " + plugin("version2"));
  CHECK(call("v", one_row) == R"(["version 2"])");
  run("delete jar");
  CHECK(run("list jars").empty());
}

TEST_CASE_FIXTURE(WithPlugins,
                  "a temporary function hides one of the auxpath until it is dropped") {
  run("create temporary function strip as 'kinds.Echo'");
  CHECK(call("strip", padded) == R"([" a "])");
  run("drop temporary function strip");
  CHECK(call("strip", padded) == R"(["a"])");
}

TEST_CASE("an auxpath folder gives its plugins, and a name that two have is an error") {
  const TemporaryFolder folder;
  for (const std::string name : {"minimal", "version1", "version2"})
    folder.write(name + ".so", read_file(plugin(name)));
  folder.compile("libhelper.so", folder.write("helper.c", "int helper;"));
  const WithSession with({folder.path()});
  CHECK(with.call("answer") == "[42]");
  CHECK_FAILS(with.function("build_version"), "choose one with CREATE TEMPORARY FUNCTION");
  CHECK_FAILS(WithSession({folder / "libhelper.so"}), "has no udfkit manifest");
}

TEST_CASE("SHOW FUNCTIONS takes the patterns of every Hive version") {
  const WithSession with({plugin("tutorial")});
  CHECK(with.run("show functions") == Lines{"add_numbers", "csm_explode", "mean", "my_quarter",
                                            "strip", "test_add", "test_add_struct"});
  CHECK(with.run("show functions like 'TEST*'") == Lines{"test_add", "test_add_struct"});
  CHECK(with.run("show functions like '%add|m.an'") == Lines{"mean", "test_add"});
  CHECK(with.run("show functions like '[cs]*'") == Lines{"csm_explode", "strip"});
  CHECK(with.run("show functions like 'mea_'").empty());
}

TEST_CASE_FIXTURE(WithPlugins, "DESCRIBE FUNCTION") {
  run("create temporary function trim2 as 'Strip'");
  CHECK(run("describe function TRIM2") ==
        Lines{"TRIM2(s[, chars]) - s without leading and trailing whitespace, or chars"});
  std::string extended;
  for (const std::string& line : run("describe function extended trim2")) extended += line + "\n";
  CHECK_HAS(extended, "Synonyms: strip\nchars is a set");
  CHECK_HAS(extended, "Example:\n  > SELECT trim2('  bee ');\n  bee\n");
  CHECK_HAS(extended, "Function class:tutorial.Strip\nFunction type:TEMPORARY\nResource:" +
                          plugin("tutorial"));
  CHECK(run("desc function echo") == Lines{"There is no documentation for function 'echo'"});
  CHECK_FAILS(run("describe function stripp"),
              "there is no function 'stripp'; did you mean 'strip'?");
}

TEST_CASE("a function reads its session's settings, and logs to the host's logger") {
  const TemporaryFolder folder;
  std::ostringstream log;
  const auto logger = std::make_shared<spdlog::logger>(
      "host", std::make_shared<spdlog::sinks::ostream_sink_mt>(log));
  const auto session = loader::Host({folder / "home", {plugin("kinds")}, logger}).start_session();
  const std::vector<Column> key{{"string", R"(["my.key"])", true}};
  CHECK(evaluate(*session, "setting", key) == "[null]");
  CHECK(execute(*session, "set my.key") == Lines{"my.key is undefined"});
  execute(*session, "set my.key = a b");
  CHECK(evaluate(*session, "setting", key) == R"(["a b"])");
  CHECK(execute(*session, "set") == Lines{"my.key=a b"});
  CHECK_HAS(log.str(), "[info] setting: reading a setting");
}

TEST_CASE_FIXTURE(WithSession, "two hosts and many threads load and call at once") {
  const loader::Host second({.home = folder / "home"});
  std::vector<std::string> answers(8);
  {
    std::vector<std::jthread> threads;
    for (std::size_t index = 0; index < answers.size(); ++index) {
      threads.emplace_back([&, index] {
        const auto own = (index % 2 == 0 ? host : second).start_session();
        execute(*own, "create temporary function f as 'Strip' using jar " + plugin("tutorial"));
        for (int round = 0; round < 50; ++round) answers[index] = evaluate(*own, "f", padded);
      });
    }
  }
  CHECK(answers == Lines(8, R"(["a"])"));
}

}  // namespace udfkit::suite
