#include "support/versions.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithVersions, "a function outlives its host, its source and its home's place") {
  run("create " + creation("V"));
  fs::remove(source);
  fs::rename(home, folder / "moved");
  CHECK(version_of(*loader::Host({.home = folder / "moved"}).start_session()) == "version 1");
}

TEST_CASE_FIXTURE(WithVersions, "another host sees a create, a replace and a drop at once") {
  const auto other = session_of_another_host();
  CHECK(!other->find_function("v"));
  run("create " + creation());
  CHECK(version_of(*other) == "version 1");
  build(2);
  run("create or replace " + creation());
  CHECK(version_of(*other) == "version 2");
  run("drop function v");
  CHECK(!other->find_function("v"));
}

TEST_CASE_FIXTURE(WithVersions, "after drop and create, only a running query has the old code") {
  run("create " + creation());
  const Call call({{"bigint", "[0]"}});
  const auto running = call.bind(function("v"))->make_scalar();
  run("drop function v");
  build(2);
  run("create " + creation());
  CHECK(version() == "version 2");
  CHECK(to_json(running->evaluate(call.batch(), 0))[0] == "version 1");
}

TEST_CASE_FIXTURE(WithVersions, "all calls of a query get one version") {
  run("create " + creation());
  auto held = session->hold_catalog();
  build(2);
  execute(*session_of_another_host(), "reload function v");
  CHECK(version() == "version 1");
  held.reset();
  CHECK(version() == "version 2");
}

TEST_CASE_FIXTURE(WithVersions, "a replace changes class, source and digest together") {
  run("create " + creation());
  run("create or replace function v as 'Answer' using jar " + plugin("minimal"));
  CHECK(call("v") == "[42]");
  const std::string described = joined(run("describe function extended v"));
  CHECK_HAS(described,
            "Function class:Answer\nFunction type:PERSISTENT\nResource:" + plugin("minimal") +
                "\nDigest:sha256=" + digest_of(plugin("minimal")) + "\nSource changed:no\n");
  CHECK_HAS(described, "Z by " + suite::run({"id", "-un"}).output);
  CHECK_HAS(described, "Previous:Version of " + source + ", sha256=" + digest_of(source));
}

TEST_CASE_FIXTURE(WithVersions, "a CREATE that fails leaves the metastore as it was") {
  run("create " + creation());
  const std::string before = read_file(metastore);
  CHECK_FAILS(run("create function w as 'Version' using jar /none.so"), "cannot read /none.so");
  CHECK_FAILS(run("create " + creation("w") + ", file /none.tsv"), "cannot read /none.tsv");
  CHECK_FAILS(run("create or replace function v as 'Versio' using jar " + source), "no class");
  CHECK_FAILS(run("create " + creation()), "default.v already exists");
  CHECK_FAILS(run("create " + creation("none.v")), "there is no database 'none'");
  CHECK_FAILS(run("create " + creation("`a b`")), "only letters, digits and _");
  run("create function if not exists v as 'Other' using jar /none.so");
  CHECK(read_file(metastore) == before);
}

TEST_CASE_FIXTURE(WithVersions, "without USING it records the added plugin, unless that is stale") {
  run("add jar " + source);
  run("create function v as 'Version'");
  CHECK(version_of(*session_of_another_host()) == "version 1");
  build(2);
  CHECK_FAILS(run("create or replace function v as 'Version'"), "has changed since it was added");
}

TEST_CASE_FIXTURE(WithVersions, "a function stays pinned until it is reloaded") {
  run("create " + creation());
  CHECK(run("reload functions").empty());
  build(2);
  run("add jar " + source);
  const std::string before = read_file(metastore);
  CHECK_HAS(joined(run("reload functions")), "default.v: " + source + " has changed");
  CHECK_HAS(joined(run("describe function extended v")), "Source changed:yes");
  CHECK(read_file(metastore) == before);
  CHECK(version() == "version 1");
  run("reload function v");
  CHECK(version() == "version 2");
  CHECK_HAS(joined(run("describe function extended v")), "Plugin:versioned 2.0");
}

TEST_CASE_FIXTURE(WithVersions, "a source that is gone or bad leaves the function as it was") {
  run("create " + creation());
  fs::remove(source);
  CHECK_FAILS(run("reload function v"), "default.v is not reloaded: cannot read");
  folder.write("v.so", "text");
  CHECK_FAILS(run("reload function v"), "default.v is not reloaded");
  folder.write("v.so", read_file(plugin("minimal")));
  CHECK_FAILS(run("reload function v"), "no longer has the class 'Version'");
  CHECK(version() == "version 1");
}

TEST_CASE_FIXTURE(WithVersions, "ROLLBACK swaps with the version before, which reruns keep") {
  run("create " + creation());
  CHECK_FAILS(run("rollback function v"), "never been replaced");
  build(2);
  run("create or replace " + creation());
  run("create or replace " + creation());
  run("rollback function v");
  CHECK(version() == "version 1");
  run("rollback function v");
  CHECK(version() == "version 2");
}

TEST_CASE_FIXTURE(WithVersions, "temporary hides permanent, which hides the auxpath") {
  run("create " + creation("strip"));
  const auto own = loader::Host({.home = home, .auxpath = {plugin("tutorial")}}).start_session();
  const auto class_of = [&](const char* name) {
    return own->find_function(name)->info->class_name;
  };
  execute(*own, "create temporary function strip as 'Mean'");
  CHECK(class_of("strip") == "tutorial.Mean");
  CHECK(class_of("DEFAULT.strip") == "Version");
  execute(*own, "drop temporary function strip");
  CHECK(class_of("strip") == "Version");
  CHECK_FAILS(execute(*own, "drop temporary function strip"), "DROP FUNCTION drops the permanent");
  execute(*own, "drop function strip");
  CHECK(class_of("strip") == "tutorial.Strip");
  CHECK_FAILS(execute(*own, "drop function strip"), "there is no permanent function");
  execute(*own, "drop function if exists strip");
}

TEST_CASE_FIXTURE(WithVersions, "databases") {
  run("create database Sales");
  run("create database if not exists sales");
  CHECK_FAILS(run("create database sales"), "already exists");
  CHECK(run("show databases") == Lines{"default", "sales"});
  CHECK(run("show databases like 's*'") == Lines{"sales"});
  run("create " + creation("sales.v"));
  run("create " + creation("w"));
  CHECK(run("show functions") == Lines{"default.w", "sales.v"});
  CHECK(!session->find_function("v"));
  CHECK_FAILS(run("use sale"), "did you mean 'sales'");
  run("use sales");
  CHECK(version() == "version 1");
  CHECK(!session->find_function("w"));
  CHECK_FAILS(run("drop database sales"), "has 1 function(s)");
  CHECK_FAILS(run("drop database default"), "cannot be dropped");
  run("drop database sales cascade");
  run("drop database if exists sales");
  CHECK(session->current_database() == "default");
  CHECK(run("show functions") == Lines{"default.w"});
}

TEST_CASE_FIXTURE(WithVersions, "a plugin is loaded on first use, and never once it is changed") {
  run("create " + creation());
  const std::string stored = home + "/plugins/" + digest_of(source) + ".so";
  fs::remove(stored);
  fs::copy_file(plugin("version2"), stored);
  const auto other = session_of_another_host();
  CHECK(execute(*other, "show functions") == Lines{"default.v"});
  CHECK_FAILS(version_of(*other), "no longer matches its digest");
  execute(*other, "reload function v");
  CHECK(version_of(*other) == "version 1");
}

TEST_CASE_FIXTURE(WithVersions, "gc keeps what functions and running sessions use") {
  const auto stored = [&] { return std::distance(fs::directory_iterator(home + "/plugins"), {}); };
  const auto tool = [&](const std::string& statement) {
    return suite::run({binary_dir / "bin/udfkit", "--home", home, "-e", statement}).status;
  };
  REQUIRE(tool("create " + creation()) == 0);
  build(2);
  REQUIRE(tool("reload function v; add jar " + plugin("tutorial")) == 0);
  run("add file " + folder.write("words.tsv", "a\tb\n"));
  REQUIRE(stored() == 4);
  CHECK_HAS(suite::run({binary_dir / "bin/udfkit", "gc", "--home", home}).output,
            digest_of(plugin("tutorial")) + ".so\nfreed ");
  CHECK(stored() == 3);
  run("delete files");
  CHECK(host.collect_garbage().size() == 1);
  run("rollback function v");
  CHECK(version() == "version 1");
}

}  // namespace udfkit::suite
