#include "support/units.hpp"
#include "udfkit/loader/tokens.hpp"

namespace udfkit::suite {
namespace {

Lines upgrade_report(const std::string& database) {
  return {
      "added " + database + "newer: scalar (bigint) -> int",
      "removed " + database + "older: scalar (bigint) -> int",
      "changed " + database + "widening: was scalar (int) -> int; is now scalar (int) -> bigint"};
}

}  // namespace

TEST_CASE_FIXTURE(WithUnit, "a plugin is installed, upgraded, rolled back and dropped as one") {
  for (const std::string scope : {"", "temporary "}) {
    CAPTURE(scope);
    const std::string database = scope.empty() ? "default." : "";
    build(1);
    CHECK(run("create " + scope + creation("P")).empty());
    CHECK(run("show plugins") == Lines{database + "p"});
    CHECK(run("show functions").size() == 6);
    CHECK(function("Writer").installed_plugin == database + "p");
    CHECK_FAILS(run("rollback plugin p"), "has never been replaced");
    CHECK_FAILS(run("create " + scope + creation()), "already exists");

    build(2);
    CHECK(run("create " + scope + "plugin if not exists p using jar /no/such/file").empty());
    CHECK(builds() == "11");
    CHECK(run("reload functions") ==
          Lines{database + "p: " + source + " has changed; RELOAD PLUGIN " + database +
                "p takes it"});
    CHECK(run("reload plugin p") == upgrade_report(database));
    CHECK(builds() == "22");
    CHECK(!session->find_function("older"));

    // A script that runs twice keeps the version before.
    CHECK(run("create or replace " + scope + creation()).empty());
    CHECK(run("reload plugin p").empty());
    fs::remove(source);
    host.collect_garbage();
    CHECK(run("rollback plugin p").size() == 3);
    CHECK(builds() == "11");
    CHECK(build_of(*session, "older") == 1);
    CHECK(run("rollback plugin p") == upgrade_report(database));

    run("drop plugin p");
    CHECK(run("show functions").empty());
    CHECK(host.collect_garbage().size() == 2);
    CHECK_FAILS(run("drop plugin p"), "there is no plugin 'default.p'");
    run("drop plugin if exists p");
  }
}

TEST_CASE_FIXTURE(WithUnit, "an upgrade that fails leaves every function as it was") {
  run("create " + creation());
  const std::string before = read_file(metastore);
  folder.write("u.so", read_file(plugin("unit2")).substr(0, 5000));
  CHECK_FAILS(run("reload plugin p"), "default.p is not reloaded: ");
  CHECK_FAILS(run("create or replace plugin p using jar " + plugin("unit2") + ", file /no/file"),
              "/no/file");
  CHECK_FAILS(run("create or replace plugin p using jar " + plugin("races")),
              "has a name; give each a .name");
  CHECK_FAILS(run("create or replace plugin p using file " + source), "name it with USING JAR");
  CHECK_FAILS(
      run("create or replace plugin p using jar " + plugin("unit1") + ", jar " + plugin("unit2")),
      "the name reader is that of both 'unit.Reader' in " + plugin("unit1"));
  CHECK_FAILS(run("create or replace " + creation() + " fenced"), "no worker program");
  CHECK_FAILS(run("create " + creation("`a b`")), "only letters, digits and _");
  CHECK_FAILS(run("create " + creation("nowhere.p")), "there is no database 'nowhere'");
  CHECK_FAILS(run("reload plugin pp"), "did you mean 'default.p'?");
  CHECK(read_file(metastore) == before);
  CHECK(builds() == "11");
}

TEST_CASE_FIXTURE(WithUnit, "a name that is taken fails the statement, which names both") {
  const std::string single = " as 'Version' using jar " + plugin("version1");
  run("create function newer" + single);
  run("create " + creation());
  CHECK_FAILS(run("create " + creation("q")),
              "the plugin default.q needs a name that is taken: default.older belongs to the "
              "plugin default.p; default.reader belongs");
  build(2);
  CHECK_FAILS(run("reload plugin p"),
              "the plugin default.p needs a name that is taken: default.newer is a function of its "
              "own, the class 'Version' of version1.so");
  run("drop function newer");
  run("reload plugin p");
  run("create function older" + single);
  CHECK_FAILS(run("rollback plugin p"), "default.older is a function of its own");
  CHECK(builds() == "22");

  run("create temporary function reader" + single);
  CHECK_FAILS(run("create temporary " + creation("t")),
              "the plugin t needs a name that is taken: reader is a temporary function");
  run("drop temporary function reader");
  run("create temporary " + creation("t"));
  CHECK_FAILS(run("create temporary " + creation("u")), "newer belongs to the plugin t");
}

TEST_CASE_FIXTURE(WithUnit, "a single function of a plugin cannot be changed") {
  const std::string single = " as 'Version' using jar " + plugin("version1");
  for (const std::string scope : {"", "temporary "}) {
    run("create " + scope + creation());
    for (const std::string& statement :
         {"drop " + scope + "function writer", "drop " + scope + "function if exists writer",
          "create " + scope + "function writer" + single,
          "create or replace " + scope + "function writer" + single,
          std::string("drop function writer"), std::string("reload function writer"),
          std::string("rollback function writer")})
      CHECK_FAILS(run(statement), "p, which changes only as a whole");
    run("create " + scope + "function if not exists writer" + single);
    run("add jar " + build(2));
    run("delete jars");
    CHECK(builds() == "11");
    run("drop " + scope + "plugin p");
    build(1);
  }
}

TEST_CASE_FIXTURE(WithUnit, "a temporary plugin hides another build of itself as a whole") {
  run("create " + creation());
  run("create temporary plugin trial using jar " + plugin("unit2"));
  CHECK(builds() == "22");
  CHECK_FAILS(function("older"), "the temporary plugin trial has no function older");
  CHECK(build_of(*session, "default.older") == 1);
  CHECK(builds_in(*host.start_session()) == "11");
  CHECK_FAILS(run("drop temporary plugin p"), "there is no temporary plugin 'p'");
  run("drop plugin trial");
  CHECK(builds() == "11");
  const auto other = loader::Host({.home = home, .auxpath = {plugin("unit2")}}).start_session();
  CHECK_FAILS(other->find_function("newer"),
              "the plugin default.p has no function newer, and hides");
}

TEST_CASE_FIXTURE(WithUnit, "a plugin lies in a database, and may have several jars and files") {
  run("create database d");
  run("create " + creation("d.p") + ", file " + folder.write("w.tsv", "a\t1\n") + ", jar " +
      plugin("dictionary"));
  run("create " + creation("dict_lookup"));
  CHECK(run("show plugins like 'p'") == Lines{"d.p"});
  const auto other = session_of_another_host();
  execute(*other, "use d");
  const auto look_up = [&] {
    return evaluate(*other, "dict_lookup",
                    {{"string", R"(["a"])"}, {"string", R"(["w.tsv"])", true}});
  };
  CHECK(look_up() == R"(["1"])");
  folder.write("w.tsv", "a\t2\n");
  CHECK(execute(*other, "reload plugin p").empty());
  CHECK(look_up() == R"(["2"])");
  run("rollback plugin d.p");
  CHECK(look_up() == R"(["1"])");
  CHECK(run("create or replace " + creation("d.p")).back() == "it no longer has the file w.tsv");
  CHECK_FAILS(run("drop database d"), "has 1 plugin(s)");
  run("drop database d cascade");
  CHECK(run("show plugins") == Lines{"default.dict_lookup"});
}

TEST_CASE_FIXTURE(WithUnit, "DESCRIBE PLUGIN shows it, also if its stored copy is gone") {
  run("create " + creation());
  build(2);
  run("reload plugin p");
  const std::string described = joined(run("describe plugin p"));
  CHECK_HAS(described,
            "Plugin:default.p\nPlugin type:PERSISTENT\nVersion:unit 2.0\n"
            "Function:default.newer, scalar (bigint) -> int\n");
  CHECK_HAS(described, "Function:default.unit_rows, table (bigint) -> struct<version:int>\n");
  CHECK_HAS(described, "Digest:sha256=" + digest_of(source) + "\nSource changed:no\n");
  CHECK_HAS(described, "Previous:unit 1.0 of " + source);
  CHECK_HAS(joined(run("describe function extended writer")), "Installed with:PLUGIN default.p");

  fs::remove_all(home + "/plugins");
  const auto other = session_of_another_host();
  CHECK_HAS(joined(execute(*other, "desc plugin extended p")), "Function:default.newer, unknown");
  CHECK_FAILS(builds_in(*other), "RELOAD PLUGIN default.p reads its sources again");
  CHECK_FAILS(execute(*other, "rollback plugin p"), "cannot read the stored file");
  execute(*other, "reload plugin p");
  CHECK(builds_in(*other) == "22");
}

TEST_CASE_FIXTURE(WithUnit, "a hold and a snapshot keep one version of a plugin") {
  for (const std::string scope : {"", "temporary "}) {
    build(1);
    run("create " + scope + creation());
    const auto snapshot = session->snapshot();
    auto held = session->hold_catalog();
    build(2);
    run("reload plugin p");
    CHECK(builds() == "11");
    const auto held_snapshot = session->snapshot();
    const std::uint64_t revision = session->revision();
    held.reset();
    CHECK(session->revision() != revision);
    CHECK(builds() == "22");
    run("drop plugin p");
    host.collect_garbage();
    CHECK(builds_in(*snapshot) + builds_in(*held_snapshot) == "1111");
    CHECK_FAILS(execute(*snapshot, "set a=b"), "a snapshot runs no statements");
  }
}

TEST_CASE_FIXTURE(WithUnit, "the calls of a large query share the leases on their files") {
  run("create " + creation() + ", file " + folder.write("w.tsv", "a"));
  const std::vector<loader::Function> calls{function("writer"), function("reader"),
                                            function("writer")};
  const std::string maps = read_file("/proc/self/maps");
  const std::string data = calls[0].file_paths().at("w.tsv");
  CHECK(maps.find(data) == maps.rfind(data));
  run("drop plugin p");
  CHECK(host.collect_garbage().empty());
}

TEST_CASE_FIXTURE(WithUnit, "the host's limits hold for plugins") {
  run("create " + creation());
  const auto closed =
      loader::Host({.home = home, .policy = {.forbids_loading = true}}).start_session();
  CHECK_FAILS(execute(*closed, "drop plugin p"), "forbids loading");
  CHECK_FAILS(execute(*closed, "rollback plugin p"), "forbids loading");
  CHECK_FAILS(execute(*closed, "create temporary " + creation()), "loads no plugins");
  CHECK_FAILS(builds_in(*closed), "loads no plugins");
  const auto narrow =
      loader::Host({.home = home, .policy = {.digests = {digest_of(build(2))}}}).start_session();
  execute(*narrow, "reload plugin p");
  CHECK_FAILS(execute(*narrow, "rollback plugin p"), "does not allow");
  CHECK(builds_in(*narrow) == "22");
}

TEST_CASE("the word plugin stays free for the engine's tables") {
  for (const char* text : {"describe plugin", "desc plugin.t", "drop table plugin",
                           "create table plugin as from a join b using (c) order by d, file 'e"
                           "'"})
    CHECK(!loader::parse_statement(text));
  CHECK(loader::tokenize("create view plugin as from a join b using (c) order by d, file desc")
            .back()
            .is("desc"));
  CHECK_FAILS(loader::parse_statement("create plugin p as 'C'"), "expected USING JAR");
  CHECK_FAILS(loader::parse_statement("create temporary plugin d.p using jar a"), "no database");
}

}  // namespace udfkit::suite
