#include <elf.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <thread>

#include "support/process.hpp"
#include "support/session.hpp"
#include "udfkit/loader/limits.hpp"

extern "C" [[gnu::visibility("default")]] int udfkit_test_answer() { return -1; }

namespace udfkit::suite {
namespace {

const fs::path minimal_source = source_dir / "tests/plugins/minimal.c";
const fs::path versioned_source = source_dir / "tests/plugins/versioned.cpp";
const std::vector<Column> any_row{{"bigint", "[1]"}};

struct Loading : WithSession {
  std::string build(std::vector<std::string> flags = {},
                    const std::string& name = "minimal.so") const {
    flags.insert(flags.begin(), {"-fvisibility=hidden", "-DMARKER=\"" + marker + "\""});
    return folder.compile(name, minimal_source, flags);
  }

  static std::string note(const std::string& macro, const std::string& json) {
    return "-D" + macro + "=" + Json(json).dump();
  }
  void add(const std::string& path) const { run("add jar " + path); }

  std::string answer_of(const std::string& path) const {
    run("create temporary function answer as 'Answer' using jar " + path);
    return call("answer");
  }

  std::string version_of(const std::string& path) const {
    run("create temporary function v as 'Version' using jar " + path);
    return call("v", any_row);
  }

  const std::string marker = folder / "it-ran";
};

}  // namespace

TEST_CASE_FIXTURE(Loading, "each kind of bad file gets its own error, and none of its code runs") {
  const std::string good = read_file(build());
  std::string foreign = good;
  foreign[offsetof(Elf64_Ehdr, e_machine)] = static_cast<char>(EM_RISCV);
  const std::string empty_zip("PK\x05\x06\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", 22);
  CHECK_FAILS(add(folder / "absent.so"), "absent.so: No such file");
  CHECK_FAILS(add(folder.path()), "is a folder");
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  CHECK_FAILS(add(folder / "pipe"), "not a regular file");
  CHECK_FAILS(add(folder.write("empty.so", "")), "empty.so is empty");
  CHECK_FAILS(add(folder.write("strip.jar", empty_zip)), "strip.jar is a Java archive");
  CHECK_FAILS(add(source_dir / "tests/plugins/Strip.jar"),
              "Strip.jar is a Java archive; udfkit loads native plugins");
  CHECK_FAILS(add(minimal_source), "minimal.c is not a shared library");
  CHECK_FAILS(add(folder.write("foreign.so", foreign)), "was built for RISC-V");
  CHECK_FAILS(add(build({"-c"}, "object.o")), "is an object file");
  CHECK_FAILS(add(build({"-DNO_MANIFEST"})), "has no udfkit manifest");
  for (std::size_t size = 4; size < good.size(); size += 97)
    CHECK_FAILS(add(folder.write("cut.so", good.substr(0, size))), "cut.so is truncated");
  CHECK_FALSE(fs::exists(marker));
  CHECK_FALSE(fs::exists(folder / "home/plugins"));
  CHECK(run("list jars").empty());

  CHECK(answer_of(folder.write("good.so", good)) == "[42]");
  CHECK(fs::exists(marker));
}

TEST_CASE_FIXTURE(Loading, "a plugin for a later ABI is refused before its constructors run") {
  CHECK_FAILS(add(build({note("CLASS_NOTE", R"({"abi":3,"class":{"of":"another shape"}})")})),
              "needs ABI revision 3, but this udfkit has revision 2");
  CHECK_FALSE(fs::exists(marker));
}

TEST_CASE_FIXTURE(Loading, "a bad manifest is refused before any code runs") {
  const std::string start = R"({"abi":1,"class":"Answer","kind":"scalar",)";
  for (const auto& [json, cause] : std::vector<std::pair<std::string, std::string>>{
           {"{", "has a bad manifest: parse error at line 1"},
           {"[]", "not an object"},
           {R"({"class":"Answer"})", "\"abi\" is missing"},
           {R"({"abi":1,"class":"Answer","kind":"window"})",
            "in the class 'Answer', the kind 'window'"},
           {R"({"abi":1,"plugin":"again"})", "names the plugin twice"},
           {start + R"("stateful":"yes"})", "\"stateful\" has a value of the wrong type"},
           {start + R"("name":"a b"})", "only letters, digits and _"},
           {start + R"("signatures":[{"parameters":["uuid"],"result":"int"}]})",
            "'uuid' is not a type"},
           {start + R"("signatures":[{"parameters":[],"variadic":true,"result":"int"}]})",
            "no parameter"},
           {start + R"("examples":)" + std::string(50'000, '[') + std::string(50'000, ']') + "}",
            "\"call\" is missing"}}) {
    const std::string path = build({note("CLASS_NOTE", json)});
    CHECK_FAILS(add(path), cause);
  }
  CHECK_FALSE(fs::exists(marker));
}

TEST_CASE_FIXTURE(Loading, "the function table is held against the manifest") {
  CHECK_FAILS(add(build({note("CLASS_NOTE", R"({"abi":1,"class":"Other","kind":"scalar"})")})),
              "lacks the class 'Answer'");
  CHECK_FAILS(add(build({note("CLASS_NOTE", R"({"abi":1,"class":"Answer","kind":"table"})")})),
              "is no table function");
  CHECK_FAILS(add(build({"-DNO_ENTRY"})), "does not export udfkit_plugin_entry");
}

TEST_CASE_FIXTURE(Loading, "a plugin or a manifest past its limit is refused") {
  fs::resize_file(folder.write("huge.so", ""), loader::max_file_size + 1);
  CHECK_FAILS(add(folder / "huge.so"), "the limit is 512 MiB");
  const std::string padding = folder.write("padding.c", R"(#include "udfkit/manifest.h"
    UDFKIT_NOTE_ATTRIBUTES static const struct { uint32_t sizes[3]; char owner[8], text[16 << 20]; } note = {{7, 16 << 20, 1}, "udfkit", "{}"};)");
  CHECK_FAILS(add(build({padding})), "manifest larger than the limit of 16 MiB");
}

TEST_CASE_FIXTURE(Loading, "a file that `ulimit -f` cannot store is an error, not a signal") {
  CHECK_HAS(in_child([&] {
              const rlimit limit{4096, 4096};
              setrlimit(RLIMIT_FSIZE, &limit);
              return error_of([&] { add(plugin("tutorial")); });
            }),
            "more than `ulimit -f` allows");
}

TEST_CASE_FIXTURE(Loading, "overwriting, truncating or deleting the source changes nothing") {
  const std::string path = folder.write("v.so", read_file(plugin("version1")));
  REQUIRE(version_of(path) == R"(["version 1"])");
  const Call row(any_row);
  const auto running = row.bind(function("v"))->make_scalar();
  for (const std::string& bytes : {read_file(plugin("version2")), std::string()}) {
    folder.write("v.so", bytes);
    CHECK(to_json(running->evaluate(row.batch(), 0)).dump() == R"(["version 1"])");
  }
  fs::remove(path);
  CHECK(call("v", any_row) == R"(["version 1"])");
}

TEST_CASE_FIXTURE(Loading, "a new version does not read the old one's inline statics") {
  CHECK(version_of(plugin("version1")) == R"(["version 1"])");
  CHECK(version_of(plugin("version2")) == R"(["version 2"])");
  CHECK_FAILS(add(folder.compile("by-hand.so", versioned_source, {"-DVERSION=3"})),
              "' with other versions of itself; compile it with "
              "-fvisibility=hidden -fno-gnu-unique");
  // std::to_string leaves a unique symbol of the standard library's even then.
  CHECK(version_of(folder.compile("hidden.so", versioned_source,
                                  {"-DVERSION=4", "-fvisibility=hidden"})) == R"(["version 4"])");
}

TEST_CASE_FIXTURE(Loading, "stripped, LTO and section-collected plugins load") {
  CHECK(version_of(folder.compile("small.so", versioned_source,
                                  {"-DVERSION=5", "-O2", "-fvisibility=hidden", "-fno-gnu-unique",
                                   "-s", "-flto", "-ffunction-sections", "-fdata-sections",
                                   "-Wl,--gc-sections"})) == R"(["version 5"])");
  std::string sectionless = read_file(build({"-s"}));
  std::fill_n(sectionless.begin() + offsetof(Elf64_Ehdr, e_shoff), sizeof(Elf64_Off), '\0');
  std::fill_n(sectionless.begin() + offsetof(Elf64_Ehdr, e_shnum), 2 * sizeof(Elf64_Half), '\0');
  CHECK(answer_of(folder.write("sectionless.so", sectionless)) == "[42]");
}

TEST_CASE_FIXTURE(Loading, "a missing symbol or library is named at load") {
  CHECK_FAILS(add(build({"-DANSWER=defined_elsewhere()"})),
              "uses the symbol 'defined_elsewhere', which nothing defines");
  const std::string library = folder.compile(
      "libelsewhere.so", folder.write("e.c", "int defined_elsewhere(void) { return 7; }"),
      {"-Wl,-soname,libelsewhere.so"});
  CHECK_FAILS(add(build({"-DANSWER=defined_elsewhere()", library})),
              "needs the library libelsewhere.so, which was not found");
}

TEST_CASE_FIXTURE(Loading,
                  "a plugin that needs a newer libstdc++ is told the version and the remedy") {
  const std::string versions = folder.write("versions.map", "GLIBCXX_3.4.99 { global: *; };");
  const std::string future =
      folder.compile("future.so", folder.write("e.c", "int defined_elsewhere(void) { return 7; }"),
                     {"-Wl,-soname,libstdc++.so.6", "-Wl,--version-script=" + versions});
  const std::string error = error_of([&] { add(build({"-DANSWER=defined_elsewhere()", future})); });
  CHECK_HAS(error, "needs GLIBCXX_3.4.99, which this machine's libstdc++.so.6 is too old to have");
  CHECK_HAS(error, "-static-libstdc++");
}

TEST_CASE_FIXTURE(Loading, "the host and two plugins each use their own function of one name") {
  CHECK(answer_of(plugin("minimal")) == "[42]");
  CHECK(answer_of(folder.compile("symbolic.so", minimal_source,
                                 {"-DANSWER=2", "-Wl,-Bsymbolic"})) == "[2]");
  CHECK(udfkit_test_answer() == -1);
  CHECK_FAILS(add(folder.compile("open.so", minimal_source)),
              "would use the host's 'udfkit_test_answer' in place of its own; compile it with "
              "-fvisibility=hidden");
}

TEST_CASE("threads and results outlive DROP, the session and the host") {
  const Call row(any_row);
  std::string answer;
  std::thread([&] {
    std::unique_ptr<loader::ScalarInstance> instance;
    std::optional<loader::ColumnView> result;
    {
      const Loading loading;
      loading.version_of(plugin("version2"));
      instance = row.bind(loading.function("v"))->make_scalar();
      result = instance->evaluate(row.batch(), 0);
      loading.run("drop temporary function v");
      loading.run("delete jars");
    }
    answer = to_json(*result).dump();
    answer += to_json(instance->evaluate(row.batch(), 0)).dump();
  }).join();
  CHECK(answer == R"(["version 2"]["version 2"])");
}

TEST_CASE_FIXTURE(Loading,
                  "a home on a noexec mount gets an error that names the cause and the setting" *
                      may_be_skipped) {
  const std::string script =
      R"(mount -t tmpfs -o noexec,mode=700 none "$0" && exec "$1" --home "$0" -e "add jar $2")";
  fs::create_directory(folder / "mount");
  Finished tool = suite::run({"unshare", "--map-root-user", "--mount", "sh", "-c", script,
                              folder / "mount", binary_dir / "bin/udfkit", plugin("minimal")});
  if (!tool.errors.starts_with("error: ") && tool.status != 0) {
    struct statvfs mount {};
    if (statvfs("/dev/shm", &mount) != 0 || (mount.f_flag & ST_NOEXEC) == 0) {
      return skip("this machine has no noexec mount, and lets none be made");
    }
    const TemporaryFolder home("/dev/shm");
    tool = suite::run(
        {binary_dir / "bin/udfkit", "--home", home.path(), "-e", "add jar " + plugin("minimal")});
  }
  CHECK_HAS(tool.errors, "mounted noexec; set UDFKIT_HOME or --home");
}

TEST_CASE_FIXTURE(Loading, "home is private, and one that anybody may write to is refused") {
  add(plugin("minimal"));
  CHECK(fs::status(folder / "home").permissions() == fs::perms::owner_all);
  fs::permissions(folder / "home", fs::perms::all);
  CHECK_FAILS(add(plugin("version1")), "anybody may write to");
}

TEST_CASE_FIXTURE(Loading, "a stored copy that was changed is written again, not run") {
  const std::string good = build({"-DANSWER=1"}, "good.so");
  const std::string digest = suite::run({"sha256sum", good}).output.substr(0, 64);
  folder.write("home/plugins/" + digest + ".so", read_file(build({"-DANSWER=2"})));
  CHECK(answer_of(good) == "[1]");
}

TEST_CASE_FIXTURE(Loading, "temporary functions work with a read-only home") {
  const std::string path = folder.write("minimal.so", read_file(plugin("minimal")));
  fs::create_directory(folder / "home");
  fs::permissions(folder / "home", static_cast<fs::perms>(0555));
  fs::permissions(folder.path(), static_cast<fs::perms>(0755));
  fs::permissions(path, static_cast<fs::perms>(0644));
  CHECK(as_ordinary_user([&] {
          const auto own = loader::Host({.home = folder / "home"}).start_session();
          execute(*own, "create temporary function answer as 'Answer' using jar " + path);
          return evaluate(*own, "answer");
        }) == "[42]");
  CHECK(fs::is_empty(folder / "home"));
}

}  // namespace udfkit::suite
