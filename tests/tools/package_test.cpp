#include "support/installed.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithInstalled, "from the archive alone to a checked plugin, in C++ and in C") {
  const std::string outside = "grep -rlF -e '" + source_dir.string() + "/' '" + prefix +
                              "/lib/cmake' '" + prefix + "/lib/pkgconfig' || true";
  CHECK(shell(outside) == "");
  CHECK_HAS(shell("ldd \"$(command -v udfkit)\""), "the prefix/bin/../lib/udfkit/libduckdb.so");
  for (const std::string creation : {"my-udfs", "my-udfs --lang c"}) {
    CHECK_HAS(
        shell("rm -rf my-udfs; udfkit new " + creation +
              "; cd my-udfs; cmake --workflow --preset default; udfkit check build/my_udfs.so"),
        "3 passed, 0 failed");
    CHECK(shell("udfkit --fenced --auxpath my-udfs/build/my_udfs.so -e 'select "
                "concat(sum_of_squares(i), 1) from range(4) t(i)'") == "14.01\n");
  }
  const std::string steps = shell("udfkit new hinted --lang c | grep '^  ' | head -2 | tee steps");
  CHECK_HAS(steps, "CREATE PLUGIN hinted USING JAR build/hinted.so");
  CHECK(shell("cd hinted; sh -e ../steps | tail -1") == "9.0\n");
  CHECK_HAS(shell("! udfkit new my-udfs 2>&1"), "is not an empty folder");
  CHECK_HAS(shell("export PKG_CONFIG_PATH=\"$PWD/the prefix/lib/pkgconfig\"; eval cc -shared "
                  "$(pkg-config --cflags udfkit) my-udfs/plugin.c -o p.so; udfkit inspect p.so"),
            "my_udfs.CountTo");
}

TEST_CASE_FIXTURE(WithInstalled,
                  "the example hosts and the SQLite extension run from the archive") {
  shell("cmake -S 'the prefix/share/doc/udfkit/examples' -B hosts -G Ninja && cmake --build hosts");
  const std::string tutorial = "'the prefix/lib/udfkit/plugins/tutorial.so'";
  CHECK(shell("hosts/host_c " + tutorial) == "2\n4\n6\n");
  CHECK(shell("echo ' a ' | hosts/host_cpp " + tutorial) == "\"a\"\n");
  CHECK(shell("udfkit -e \"create function f as 'Strip' using jar " + tutorial +
              " fenced\" && "
              "sqlite3 :memory: '.load \"the prefix/lib/udfkit_sqlite\"' \"select f(' b')\"") ==
        "b\n");
}

TEST_CASE("a project that fetches only the SDK needs no other package") {
  const TemporaryFolder folder;
  const std::string script = R"(
    git init -q repository && cp -r "$0/abi" "$0/sdk" repository && cp "$0/sample_plugins/plain_c/plain_c.c" .
    git -C repository add . && git -C repository -c user.name=test -c user.email=test@example.com commit -qm SDK
    cmake -B build -DCMAKE_FIND_ROOT_PATH=/none -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY && cmake --build build)";
  folder.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
    project(own C)
    include(FetchContent)
    FetchContent_Declare(udfkit GIT_REPOSITORY file://${CMAKE_SOURCE_DIR}/repository GIT_TAG HEAD SOURCE_SUBDIR sdk)
    FetchContent_MakeAvailable(udfkit)
    udfkit_add_plugin(own plain_c.c))");
  const Finished finished = run({"sh", "-ec", script, source_dir}, {.folder = folder.path()});
  CHECK_MESSAGE(fs::exists(folder / "build/own.so"), finished.errors);
}

}  // namespace udfkit::suite
