// What a host allows, what it keeps secret, and what plugins must leave as it was.
#include <cfenv>

#include "support/versions.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::suite {
namespace {

struct Variable {
  Variable(const char* variable, const std::string& value) : name(variable) {
    setenv(name, value.c_str(), 1);
  }
  Variable(const Variable&) = delete;
  ~Variable() { unsetenv(name); }

  const char* name;
};

}  // namespace

TEST_CASE_FIXTURE(WithVersions, "an allow list that is given but empty allows nothing") {
  run("create " + creation());
  for (const loader::LoadPolicy& policy :
       {loader::LoadPolicy{.folders = {}}, loader::LoadPolicy{.digests = {}}}) {
    const auto limited = loader::Host({.home = home, .policy = policy}).start_session();
    CHECK_FAILS(execute(*limited, "add jar " + source), "does not allow");
    CHECK_FAILS(version_of(*limited), "does not allow");
  }
}

TEST_CASE_FIXTURE(WithVersions, "a host that forbids loading changes nothing permanent") {
  run("create " + creation());
  build(2);
  run("reload function v");
  run("create database a");
  const std::string before = read_file(metastore);
  const auto limited =
      loader::Host({.home = home, .policy = {.forbids_loading = true}}).start_session();
  for (const std::string statement :
       {"drop function v", "rollback function v", "create database b", "drop database a cascade"})
    CHECK_FAILS(execute(*limited, statement), "does not change permanent functions or databases");
  CHECK(read_file(metastore) == before);
}

TEST_CASE_FIXTURE(WithSession, "UDFKIT_AUXPATH counts unless the host names or forbids its own") {
  const Variable variable("UDFKIT_AUXPATH", plugin("minimal") + ", " + plugin("tutorial") + ",");
  const auto has_both = [](const loader::HostOptions& options) {
    const auto own = loader::Host(options).start_session();
    return own->find_function("answer") && own->find_function("strip");
  };
  CHECK(has_both({.home = folder / "home"}));
  CHECK_FALSE(has_both({.home = folder / "home", .auxpath = {}}));
  CHECK_FALSE(has_both({.home = folder / "home", .policy = {.forbids_loading = true}}));
  CHECK_FALSE(has_both({.home = folder / "home", .policy = {.folders = {folder.path()}}}));
}

TEST_CASE_FIXTURE(WithSession, "no spelling of a URI shows or stores its secret") {
  const auto fetch = [](const loader::FetchRequest&) { return read_file(plugin("minimal")); };
  const auto own =
      loader::Host({.home = folder / "home", .fetchers = {{"https", fetch}, {"hdfs", fetch}}})
          .start_session();
  std::vector<std::string> uris{
      "https://example.invalid/a.so;token=S3CRET", "https://me@corp:S3CRET/x@example.invalid/a.so",
      "https://S3CRET/x@example.invalid/a.so", "https://me:S3CRET;x@example.invalid/a.so",
      "https://me:S3CRET\\'S3CRET@example.invalid/a.so"};
  for (const std::string start : {"https://", "https:/", "https:", "https:///", "HTTPS:\\\\\\\\",
                                  "hdfs:/", "hdfs:///", "jar:https://", " https://", "https//", ""})
    uris.push_back(start + "me:S3CRET@example.invalid/a.so");
  for (const std::string& uri : uris) {
    std::string said;
    for (const std::string& statement :
         {"create or replace function f as 'Answer' using jar '" + uri + "'",
          "set hivevar:u=" + uri, "add file '" + uri + "'", std::string("set"),
          std::string("list jars"), std::string("describe function extended f")})
      said += error_of([&] { said += joined(execute(*own, statement)); });
    said += read_file(folder / "home/metastore.json");
    CHECK_MESSAGE(said.find("S3CRET") == std::string::npos, uri, said);
  }
  for (const std::string plain :
       {"hdfs:///data/a@b.so", "http://mirror/pkg@1.0/a.so", "http://host:80: refused",
        "select 'a:b', x::int", "me@example.org"})
    CHECK(loader::mask_credentials(plain) == plain);
}

TEST_CASE_FIXTURE(WithSession, "a plugin cannot change how the host computes") {
  std::string fast_math = suite::run({UDFKIT_C_COMPILER, "-print-file-name=crtfastmath.o"}).output;
  fast_math.pop_back();
  run("add jars " + plugin("probes") + " " +
      folder.compile("fast.so", source_dir / "tests/plugins/minimal.c",
                     {"-fvisibility=hidden", fast_math}));
  run("create temporary function f as 'RoundUpwards'");
  CHECK(call("f") == "[0]");
  const volatile double tiny = 1e-308;
  CHECK(tiny / 100 > 0);
  CHECK(std::fegetround() == FE_TONEAREST);
}

TEST_CASE_FIXTURE(WithSession, "following the advice on a static libstdc++ gives a sound plugin") {
  const std::string source = folder.write("parse.cpp", R"(
    #include <sstream>
    #include <udfkit/udfkit.hpp>
    UDFKIT_PLUGIN("parse", "1");
    struct Parse {
      double evaluate(std::string text) const { double x = 0; std::istringstream(text) >> x; return x; }
    };
    UDFKIT_FUNCTION(Parse);)");
  const std::string object = folder / "parse.o";
  REQUIRE(suite::run({UDFKIT_CXX_COMPILER, "-std=c++20", "-fPIC", "-fvisibility=hidden",
                      "-fno-gnu-unique", "-I", source_dir / "sdk/include", "-I",
                      source_dir / "abi/include", "-c", source, "-o", object})
              .errors == "");
  const auto create_with = [&](const std::string& flag) {
    const std::string path = folder / "parse.so";
    REQUIRE(
        suite::run({UDFKIT_CXX_COMPILER, "-shared", "-static-libstdc++", flag, object, "-o", path})
            .errors == "");
    run("create temporary function parse as 'Parse' using jar " + path);
  };
  CHECK_FAILS(create_with("-O2"), "-Wl,--exclude-libs,ALL");
  CHECK_FAILS(create_with("-Wl,-Bsymbolic"), "-Wl,--exclude-libs,ALL");
  create_with("-Wl,--exclude-libs,ALL");
  CHECK(call("parse", {{"string", R"(["2.5"])"}}) == "[2.5]");
}

TEST_CASE_FIXTURE(WithPlugins, "only a row that reaches the function must fit its parameter") {
  CHECK(call("add_numbers", {{"bigint", "[1,3000000000]"}, {"int", "[2,null]"}}) == "[3,null]");
  CHECK(call("add_numbers", {{"bigint", "[3000000000]"}, {"int", "[null,null]"}}) == "[null,null]");
  CHECK_FAILS(call("add_numbers", {{"bigint", "[3000000000]"}, {"int", "[null,1]"}}),
              "argument 1 has the value 3000000000, which is out of range for int");
}

}  // namespace udfkit::suite
