// Nothing in revision1/ is ever changed. A later revision gets a folder of its own.
#include "support/process.hpp"
#include "support/session.hpp"
#include "udfkit/host.h"
#include "udfkit/loader/groups.hpp"
#include "udfkit/loader/inspect.hpp"
#include "udfkit/manifest.h"

namespace udfkit::suite {

template <class Struct>
concept HasSize = requires(Struct value) {
  value.size;
};

TEST_CASE("every struct and constant is as revision 1 has it") {
  // A struct may grow at its end only if it says its own size.
#define SIZE(Struct, bytes) \
  CHECK((HasSize<Struct> ? sizeof(Struct) >= (bytes) : sizeof(Struct) == (bytes)));
#define MEMBER(Struct, member, offset, bytes)  \
  CHECK(offsetof(Struct, member) == (offset)); \
  CHECK(sizeof(decltype(Struct::member)) == (bytes));
#define VALUE(name, value) CHECK(int{name} == (value));
#include "revision1/layout.inc"
  CHECK(sizeof(UdfkitView) == 16);
  CHECK(sizeof(UdfkitSlice) == 12);
}

TEST_CASE_FIXTURE(WithSession, "a plugin built on the frozen header runs all three kinds") {
  const fs::path frozen = source_dir / "tests/abi/revision1";
  const std::string path = folder / "frozen.so";
  REQUIRE(suite::run({UDFKIT_C_COMPILER, "-shared", "-fPIC", "-I", frozen, frozen / "plugin.c",
                      "-o", path})
              .errors == "");
  run("add jar " + path);
  for (const std::string name : {"FirstWord", "CountTo", "SumOfSquares"})
    run("create temporary function " + name + " as '" + name + "'");
  CHECK(call("FirstWord", {{"string", R"(["to be",null,""])"}}) == R"(["to",null,""])");

  const Call limits({{"int", "[2,null,1]"}});
  const auto counter = limits.bind(function("CountTo"))->make_table();
  CHECK(to_json(counter->process(limits.batch(), 100).columns[0]).dump() == "[1,2,1]");

  const auto bound = limits.bind(function("SumOfSquares"));
  loader::Groups first(*bound);
  loader::Groups second(*bound);
  first.iterate(limits.batch(), {});
  second.iterate(limits.batch(), {});
  second.merge({&first.terminate_partial(0, 1).array()}, 1, {});
  CHECK(to_json(second.terminate(0, 1)).dump() == "[10.0]");
  CHECK(second.measure() == bound->state_layout().size);
}

TEST_CASE("a plugin says revision 1 unless it has instants, and then runs in such a loader") {
  for (const char* name : {"generic", "collections", "conditional", "sharing"})
    CHECK(loader::inspect_plugin(plugin(name)).manifest.abi_revision == 1);
  CHECK(loader::inspect_plugin(plugin("instants")).manifest.abi_revision == 2);

  const TemporaryFolder folder;
  const std::string script =
      R"("$0" -I"$1/revision1" "$1/first_loader.c" -ldl -o loader; ./loader "$2")";
  const Finished finished =
      run({"sh", "-ec", script, UDFKIT_C_COMPILER, source_dir / "tests/abi", plugin("generic")},
          {.folder = folder.path()});
  CHECK(finished.errors == "");
  CHECK(finished.output == "argument 0 as bigint\nbigint 5 9\n");
}

TEST_CASE("a host built on the frozen header runs all three kinds with today's library") {
  const TemporaryFolder folder;
  const std::string script = R"(
    "$0" -shared -fPIC -I"$1" "$1/plugin.c" -o plugin.so
    "$0" -std=c99 -I"$1" "$1/host.c" -L"$2" -Wl,-rpath,"$2" -ludfkit -o host
    ./host home plugin.so)";
  const Finished finished = run({"sh", "-ec", script, UDFKIT_C_COMPILER,
                                 source_dir / "tests/abi/revision1", binary_dir / "lib"},
                                {.folder = folder.path()});
  CHECK(finished.errors == "");
  CHECK(finished.output ==
        "FirstWord, kind 1, fenced 0, k=v, gives u: to, then status 6\n"
        "CountTo, kind 2, fenced 0, k=v, gives +s: 0 0 1, then 0\n"
        "SumOfSquares, kind 3, fenced 1, k=v, gives g: 5\n"
        "f, logged 1\nk=v\n");
}

}  // namespace udfkit::suite
