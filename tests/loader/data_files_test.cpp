#include "support/versions.hpp"

namespace udfkit::suite {
namespace {

struct WithDictionary : WithSession {
  WithDictionary() : WithSession({plugin("dictionary")}) {}

  static std::string look_up(const loader::Session& own, const std::string& name = "dict_lookup") {
    return evaluate(own, name, {{"string", R"(["a","z"])"}, {"string", R"(["w.tsv"])", true}});
  }
  std::string look_up_in(std::string_view text) const {
    run("add file " + folder.write("w.tsv", text));
    return look_up(*session);
  }
};

}  // namespace

TEST_CASE_FIXTURE(WithDictionary, "a function opens an added file by its name") {
  CHECK_FAILS(look_up(*session), "w.tsv");
  CHECK(look_up_in("a\t1\n") == R"(["1",null])");
  folder.write("w.tsv", "a\t2\n");
  CHECK(look_up(*session) == R"(["1",null])");
  CHECK(look_up_in("a\t2\n") == R"(["2",null])");
  CHECK(run("list files") == Lines{folder / "w.tsv"});
  fs::create_directory(folder / "other");
  CHECK_FAILS(run("add file " + folder.write("other/w.tsv", "")), "ask for a file by its name");
  run("delete file " + folder / "w.tsv");
  CHECK_FAILS(look_up(*session), "w.tsv");
}

TEST_CASE_FIXTURE(WithDictionary, "a permanent function keeps its own file until it is reloaded") {
  run("create function d as 'Lookup' using jar " + plugin("dictionary") + ", file " +
      folder.write("w.tsv", "a\t1\n"));
  CHECK(look_up_in("a\t2\n") == R"(["2",null])");
  CHECK(look_up(*session, "d") == R"(["1",null])");
  run("reload function d");
  fs::remove(folder / "w.tsv");
  CHECK(look_up(*loader::Host({.home = folder / "home"}).start_session(), "d") == R"(["2",null])");
}

TEST_CASE_FIXTURE(WithDictionary, "the sample reads a dictionary as people save it") {
  CHECK(look_up_in("\uFEFFa\t流\t\t\r\n\r\n\t\t\r\nz\t2") == R"(["流","2"])");
  CHECK_FAILS(look_up_in("a,1\n"), "line 1 of w.tsv has no tab");
  CHECK_FAILS(look_up_in("a\t1\na\t2\n"), "line 2 of w.tsv gives an earlier key another value");
  CHECK_FAILS(look_up_in("a\t\xE9\n"), "not UTF-8");
}

TEST_CASE_FIXTURE(WithSession, "a source may be a file URI, and may name its digest") {
  const std::string path = folder.write("a b.so", read_file(plugin("minimal")));
  run("add jar file://" + folder / "a%20b.so#sha256=" + digest_of(path));
  CHECK(run("list jars") == Lines{path + "#sha256=" + digest_of(path)});
  CHECK_FAILS(run("add jar '" + path + "#sha256=" + std::string(64, '0') + "'"), "not the 0000");
  CHECK_FAILS(run("add jar a.so#sha256=12"), "64 hexadecimal digits");
  CHECK_FAILS(run("add jar ftp://u:secret@example.invalid/a.so"),
              "cannot fetch ftp://***@example.invalid/a.so: the kinds of URI here are file");
  const std::pair<std::string, std::string> shown[] = {
      {" ftp://u:se cret@example.invalid/a?secret", "ftp://***@example.invalid/a?***:"},
      {"ftp://example.invalid/a;jsessionid=secret", "ftp://example.invalid/a?***:"},
      {"ftp://example.invalid:21/pkg@1.0/a", "ftp://example.invalid:21/pkg@1.0/a:"}};
  for (const auto& uri : shown) CHECK_FAILS(run("add jar '" + uri.first + "'"), uri.second);
}

}  // namespace udfkit::suite
