// Libraries that plugins pin. A process keeps each for ever, so every case has names of its own.
#include <dlfcn.h>

#include <thread>

#include "support/process.hpp"
#include "support/session.hpp"
#include "udfkit/loader/inspect.hpp"

namespace udfkit::suite {
namespace {

struct WithLibraries {
  WithLibraries() {
    static int count = 0;
    name = "libcase" + std::to_string(++count) + ".so.1";
  }

  // `definition` is that of the function whose result the plugins give.
  std::string library(const std::string& path, const std::string& soname,
                      const std::string& definition, std::vector<std::string> flags = {}) const {
    flags.push_back("-Wl,-soname," + soname);
    return folder.compile(path, folder.write(path + ".c", definition), flags);
  }
  std::string build(int number) const {
    return library(std::to_string(number) + "/" + name, name,
                   "int defined_elsewhere(void) { return " + std::to_string(number) + "; }");
  }
  std::string plugin_on(const std::string& needed, const std::string& path = "p.so", int addend = 0,
                        std::vector<std::string> flags = {}) const {
    flags.insert(flags.end(), {"-fvisibility=hidden", needed,
                               "-DANSWER=defined_elsewhere()+" + std::to_string(addend)});
    return folder.compile(path, source_dir / "tests/plugins/minimal.c", flags);
  }

  loader::HostOptions options() const {
    return {.home = folder / "home", .auxpath = {}, .worker = binary_dir / "bin/udfkit-worker"};
  }
  Lines run(const std::string& text) const { return execute(*session, text); }
  std::string call(const std::string& function) const { return evaluate(*session, function); }
  void create(const std::string& start, const Lines& jars, const std::string& end = "") const {
    std::string text = "create " + start + " as 'Answer' using";
    for (const std::string& jar : jars) text += (&jar == jars.data() ? " jar " : ", jar ") + jar;
    run(text + " " + end);
  }
  std::string metastore() const { return read_file(folder / "home/metastore.json"); }

  const TemporaryFolder folder;
  std::string name;
  const loader::Host host{options()};
  const std::shared_ptr<loader::Session> session = host.start_session();
};

}  // namespace

TEST_CASE_FIXTURE(WithLibraries, "a pinned library outlives its source, in any order and fenced") {
  const std::string seven = build(7);
  const std::string own = plugin_on(seven);
  create("function plain", {own, seven});
  create("function fenced", {seven, own}, "fenced");
  run("delete jars");
  fs::remove(seven);
  fs::remove(own);
  CHECK(host.collect_garbage().empty());
  const auto later = loader::Host(options()).start_session();
  CHECK(evaluate(*later, "fenced") == "[7]");
  CHECK(dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD) == nullptr);
  CHECK(evaluate(*later, "plain") == "[7]");
  CHECK(std::ranges::count(run("describe function extended plain"), "Resource:" + seven) == 1);
}

TEST_CASE_FIXTURE(WithLibraries, "a pin comes before the copy that the plugin would find itself") {
  const std::string own = plugin_on(build(1), "p.so", 0, {"-Wl,-rpath," + folder / "1"});
  create("function pinned", {own, build(2)});
  create("function fenced", {own, build(3)}, "fenced");
  CHECK(call("pinned") == "[2]");
  CHECK(call("fenced") == "[3]");

  const auto other = host.start_session();
  execute(*other, "create temporary function f as 'Answer' using jar " + own);
  CHECK_FAILS(evaluate(*other, "f"), "would get the build that another plugin has pinned");
  execute(*other, "create temporary function f as 'Answer' using jar " + own + " fenced");
  CHECK(evaluate(*other, "f") == "[1]");
}

TEST_CASE_FIXTURE(WithLibraries, "a plugin without a pin may share one that equals its own copy") {
  const std::string one = build(1);
  create("function pinned", {plugin_on(one), one});
  create("function unpinned", {plugin_on(one, "q.so", 10, {"-Wl,-rpath," + folder / "1"})});
  CHECK(call("pinned") == "[1]");
  CHECK(call("unpinned") == "[11]");
}

TEST_CASE_FIXTURE(WithLibraries, "a second build of one name is refused, and runs fenced") {
  const std::string own = plugin_on(build(1));
  for (const std::string kind : {"function ", "temporary function "}) {
    create(kind + "first", {own, build(1)});
    create(kind + "second", {own, build(2)});
    create(kind + "fenced", {own, build(2)}, "fenced");
    CHECK(call("first") == "[1]");
    CHECK_FAILS(call("second"), "pins " + name + ", but this process already has another build");
    CHECK_FAILS(call("second"), "FENCED");
    CHECK(call("fenced") == "[2]");
    CHECK_FALSE(session->find_function("first")->is_same_as(*session->find_function("second")));
  }
}

TEST_CASE_FIXTURE(WithLibraries, "of threads that race with different builds, only one wins") {
  constexpr int count = 4;
  for (int number = 0; number < count; ++number) {
    const std::string each = build(number);
    create("function f" + std::to_string(number), {plugin_on(each), each});
  }
  std::string outcomes[count];
  {
    std::vector<std::jthread> threads;
    for (int number = 0; number < count; ++number) {
      threads.emplace_back([&, number] {
        const auto own = host.start_session();
        error_of([&] { outcomes[number] = evaluate(*own, "f" + std::to_string(number)); });
      });
    }
  }
  CHECK(std::ranges::count(outcomes, "") == count - 1);
  for (int number = 0; number < count; ++number)
    CHECK((outcomes[number].empty() || outcomes[number] == "[" + std::to_string(number) + "]"));
}

TEST_CASE_FIXTURE(WithLibraries, "the host's own copy serves only while its bytes are the same") {
  const std::string one = build(1);
  const std::string own = plugin_on(one);
  REQUIRE(dlopen(one.c_str(), RTLD_NOW) != nullptr);
  create("function same", {own, one});
  CHECK(call("same") == "[1]");
  fs::rename(build(2), one);
  create("function upgraded", {own, one});
  CHECK_FAILS(call("upgraded"), "already has another build of it, " + one);
  CHECK(in_child([&] {
          dlopen(one.c_str(), RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
          // It has another name than the host's global library, but the same function.
          const std::string other =
              library("libother.so", "libother.so", "int defined_elsewhere(void) { return 9; }");
          create("function diverted", {plugin_on(other, "q.so"), other});
          return error_of([&] { call("diverted"); });
        }).find("would get its 'defined_elsewhere' from " + one) != std::string::npos);
}

TEST_CASE_FIXTURE(WithLibraries, "two libraries may not share a unique symbol") {
  const auto counting = [&](const std::string& soname, int start) {
    const std::string source = folder.write(
        "counting.cpp", "inline int counter = " + std::to_string(start) +
                            "; extern \"C\" int defined_elsewhere() { return counter; }");
    return folder.compile(soname, source, {"-Wl,-soname," + soname});
  };
  const std::string older = counting("libcounting.so.1", 1);
  const std::string newer = counting("libcounting.so.2", 2);
  create("function older", {plugin_on(older), older});
  create("function newer", {plugin_on(newer), newer});
  CHECK(call("older") == "[1]");
  CHECK_FAILS(call("newer"), "would get its 'counter' from");
}

TEST_CASE_FIXTURE(WithLibraries, "a library's own libraries are pinned too, but not in a circle") {
  const std::string low = library("liblow.so", "liblow.so", "int low(void) { return 5; }");
  const std::string high = library(
      name, name, "int low(void); int defined_elsewhere(void) { return 2 * low(); }", {low});
  const std::string own = plugin_on(high);
  CHECK_FAILS(create("function f", {own, high}),
              "pins " + name + ", which needs the library liblow.so, which was not found");
  create("function f", {high, own, low});
  CHECK(call("f") == "[10]");
  library("liblow.so", "liblow.so", "int low(void) { return 5; }", {"-Wl,--no-as-needed", high});
  CHECK_FAILS(create("function g", {own, high, low}), "which need each other");
}

TEST_CASE_FIXTURE(WithLibraries, "a library never runs unless a plugin beside it needs it") {
  const std::string marker = folder / "it-ran";
  const std::string loud = library("libloud.so", "libloud.so",
                                   "#include <stdio.h>\n__attribute__((constructor)) static void "
                                   "run(void) { fclose(fopen(\"" +
                                       marker + "\", \"w\")); }");
  const std::string one = build(1);
  const std::string own = plugin_on(one);
  const std::string cause = "libloud.so has no udfkit manifest";
  CHECK_FAILS(run("add jar " + loud), cause);
  CHECK_FAILS(run("add jar " + loud), "together with a plugin that needs libloud.so");
  CHECK_FAILS(run("add jar " + own + " " + one + " " + loud), cause);
  CHECK_FAILS(loader::Host({.home = folder / "home", .auxpath = {own, one, loud}}), cause);
  CHECK_FAILS(run("add jar " + own + " " + one + " " + build(2)), "are two builds of " + name);
  CHECK_FAILS(run("add jar " + own + " " + folder.compile("nameless.so", one + ".c")), "-soname");
  CHECK_FALSE(fs::exists(marker));
  CHECK(run("list jars").empty());
}

TEST_CASE_FIXTURE(WithLibraries, "a new build of an added plugin keeps its libraries") {
  const std::string one = build(1);
  const std::string own = plugin_on(one);
  run("add jar " + own + " " + one);
  run("create temporary function f as 'Answer' fenced");
  CHECK(run("list jars") == Lines{own, one});
  CHECK_FAILS(run("delete jar " + one), "is pinned by " + own);
  run("add jar " + plugin_on(one, "p.so", 10));
  CHECK(call("f") == "[11]");
  fs::rename(build(2), one);
  CHECK_FAILS(run("create function g as 'Answer'"), one + " has changed since it was added");
  run("add jar " + own + " " + one);
  CHECK(call("f") == "[12]");
  run("create function g as 'Answer' fenced");
  CHECK(evaluate(*host.start_session(), "g") == "[12]");
}

TEST_CASE_FIXTURE(WithLibraries,
                  "USING means the libraries that it names, and ADD JAR the latest") {
  const std::string own = plugin_on(build(1), "p.so", 0, {"-Wl,-rpath," + folder / "1"});
  create("temporary function unpinned", {own}, "fenced");
  run("add jar " + own + " " + build(2));
  run("create temporary function added as 'Answer' fenced");
  create("temporary function unpinned", {own}, "fenced");
  create("temporary function own", {own, build(3)}, "fenced");
  create("function stored", {own}, "fenced");
  CHECK(call("unpinned") + call("added") + call("own") + call("stored") == "[1][2][3][1]");
  CHECK(run("list jars") == Lines{own, build(2)});
  run("add jar " + own + " " + build(4));
  CHECK(call("added") + call("own") == "[4][3]");
  run("delete jar " + own);
  run("add jar " + own);
  CHECK(call("added") + call("own") == "[1][3]");
}

TEST_CASE_FIXTURE(WithLibraries, "a folder gives the libraries that are needed, and no others") {
  const std::string low = library("lib/libdeep.so", "libdeep.so", "int low(void) { return 5; }");
  const std::string high = library(
      "lib/" + name, name, "int low(void); int defined_elsewhere(void) { return low(); }", {low});
  library("lib/libc.so.6", "libc.so.6", "int unused;");
  library("lib/libunused.so", "libunused.so", "int unused;");
  const std::string own = plugin_on(high, "p.so", 0, {"-Wl,--no-as-needed", "-lc"});
  create("function f", {own, folder / "lib"});
  CHECK(run("list jars") == Lines{own, high, low});
  CHECK(call("f") == "[5]");
  CHECK(loader::inspect_plugin(own, {{fs::path(folder / "lib")}}).pinned_libraries ==
        Lines{"libdeep.so", name});
  CHECK_FAILS(create("function g", {plugin("minimal"), folder / "lib"}), "has no library that");
}

TEST_CASE_FIXTURE(WithLibraries, "a pin does not reach another plugin through a system library") {
  const std::string between =
      library("libbetween.so", folder / "libbetween.so",
              "int defined_elsewhere(void); int between(void) { return defined_elsewhere(); }",
              {build(1), "-Wl,-rpath," + folder / "1"});
  create("function pinned", {plugin_on(build(2)), build(2)});
  create("function indirect", {plugin_on(between, "q.so", 0, {"-Ddefined_elsewhere=between"})});
  CHECK(call("pinned") == "[2]");
  CHECK_FAILS(call("indirect"), "needs this machine's " + name + ", but would get the build");
}

TEST_CASE_FIXTURE(WithLibraries, "a library that is linked earlier may not stand in for a pin") {
  const std::string earlier = library("libearlier.so", folder / "libearlier.so",
                                      "int defined_elsewhere(void) { return 9; }");
  const std::string own = plugin_on(build(1), "p.so", 0, {"-Wl,--no-as-needed", earlier});
  CHECK_FAILS(create("function f", {own, build(1)}, "fenced"),
              "would get its 'defined_elsewhere' from " + earlier + ", which is linked before it");
}

TEST_CASE_FIXTURE(WithLibraries, "a name that glibc has too needs a version of the library's own") {
  const auto answer = [&](const std::string& soname, std::vector<std::string> flags) {
    flags.emplace_back("-fno-builtin");
    const std::string own = library(soname, soname,
                                    "int getpagesize(void) { return 3; } "
                                    "int defined_elsewhere(void) { return getpagesize(); }",
                                    flags);
    create("or replace function f", {plugin_on(own), own});
    return call("f");
  };
  CHECK_FAILS(answer("libbare.so", {}), "would get its 'getpagesize' from");
  const std::string versions = folder.write("versions.map", "OWN_1 { global: *; };");
  CHECK(answer("libversioned.so", {"-Wl,--version-script=" + versions}) == "[3]");
}

TEST_CASE_FIXTURE(WithLibraries, "reload, rollback and gc take the libraries along") {
  const std::string one = build(1);
  create("function f", {plugin_on(one), one}, "fenced");
  fs::rename(build(2), one);
  CHECK_HAS(run("reload functions").at(0), one + " has changed");
  run("reload function f");
  CHECK(call("f") == "[2]");
  CHECK_HAS(run("describe function extended f").back(), "Previous library:" + one + ", sha256=");
  run("delete jars");
  CHECK(host.collect_garbage().empty());
  run("rollback function f");
  CHECK(call("f") == "[1]");
  plugin_on(library("libnext.so", "libnext.so", "int defined_elsewhere(void) { return 3; }"));
  CHECK_FAILS(run("reload function f"), "name them in CREATE OR REPLACE FUNCTION");
  CHECK(call("f") == "[1]");
}

TEST_CASE_FIXTURE(WithLibraries, "the metastore has format 2 only while it holds a library") {
  create("function plain", {plugin("minimal")});
  const std::string before = metastore();
  CHECK_HAS(before, "\"format\": 1");
  create("function f", {plugin_on(build(1)), build(1)});
  CHECK_HAS(metastore(), "\"format\": 2");
  create("or replace function f", {plugin("minimal")});
  CHECK_HAS(metastore(), "\"format\": 2");
  run("drop function f");
  CHECK(metastore() == before);
}

TEST_CASE_FIXTURE(WithLibraries, "a host's policy and a changed copy stop a library too") {
  const std::string one = build(1);
  fs::create_directory(folder / "allowed");
  create("function f", {plugin_on(one, "allowed/p.so"), one});
  loader::HostOptions strict = options();
  strict.policy.folders = {folder / "allowed"};
  CHECK_FAILS(evaluate(*loader::Host(strict).start_session(), "f"), "does not allow " + one);

  const fs::path copy = *session->find_function("f")->library_files().at(name);
  fs::rename(build(2), copy);
  CHECK_FAILS(call("f"), "no longer matches its digest");
}

TEST_CASE_FIXTURE(WithLibraries, "the auxpath gives libraries by name, or from its folders") {
  const std::string own = folder.write("2/pinning.so", read_file(plugin("pinning")));
  const auto answer_with = [&](const std::vector<fs::path>& auxpath) {
    loader::HostOptions fenced = options();
    fenced.auxpath = auxpath;
    fenced.fences_everything = true;
    return evaluate(*loader::Host(fenced).start_session(), "library_build", {{"bigint", "[0]"}});
  };
  const fs::path first = binary_dir / "tests/plugins/build1/libpinned.so";
  CHECK(answer_with({own, first}) == "[1]");
  CHECK(answer_with({own, first.parent_path()}) == "[1]");
  fs::copy(binary_dir / "tests/plugins/build2/libpinned.so", folder / "2");
  CHECK(answer_with({first.parent_path(), folder / "2"}) == "[2]");
  CHECK(answer_with({folder / "2", first}) == "[1]");
}

}  // namespace udfkit::suite
