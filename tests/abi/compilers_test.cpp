#include <boost/algorithm/string/replace.hpp>

#include "support/process.hpp"
#include "support/session.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithSession, "one host runs plugins from every compiler" * may_be_skipped) {
  const std::string flags =
      " -shared -fPIC -fvisibility=hidden -I$0/abi/include -I$0/sdk/include -o $1 ";
  const std::string cpp = " -std=c++20" + flags +
                          "$0/sdk/templates/cpp/plugin.cpp $0/tests/plugins/tables.cpp "
                          "$0/sample_plugins/collections/array_intersect.cpp";
  struct Build {
    std::string probe;
    std::string command;
    std::string class_name;
    Column argument;
    std::string answer;
  };
  const Column text{"string", R"(["a long text that has spaces",null])"};
  const std::string greeting = R"(["Hello, a long text that has spaces!",null])";
  const Build builds[] = {
      {"g++ -v", "g++ -fno-gnu-unique" + cpp, "Greet", text, greeting},
      {"g++ -v", "g++ -fno-gnu-unique -D_GLIBCXX_USE_CXX11_ABI=0" + cpp, "Greet", text, greeting},
      {"echo '#include <string>' | clang++ -stdlib=libc++ -xc++ -fsyntax-only -",
       "clang++ -stdlib=libc++" + cpp, "Greet", text, greeting},
      {"cc -v", "cc -std=c99 -pedantic-errors" + flags + "$0/sample_plugins/plain_c/plain_c.c",
       "FirstWord", text, R"(["a",null])"},
      {"rustc -V",
       "rustc --edition=2021 --crate-type=cdylib -Cpanic=abort -o $1 $0/tests/plugins/negate.rs",
       "Negate",
       {"int", "[7,null]"},
       "[-7,null]"}};
  for (const Build& build : builds) {
    if (suite::run({"sh", "-c", build.probe}).status != 0) {
      skip("this machine cannot run " + build.command.substr(0, 24));
      continue;
    }
    const std::string path = folder / (std::to_string(&build - builds) + ".so");
    INFO(build.command);
    REQUIRE(suite::run({"sh", "-c", build.command, source_dir, path}).errors == "");
    run("create temporary function f as '" + build.class_name + "' using jar " + path);
    CHECK(call("f", {build.argument}) == build.answer);
  }
}

TEST_CASE_FIXTURE(WithSession,
                  "a plugin built on a later header loads if it needs only revision 1") {
  std::string header = read_file(source_dir / "abi/include/udfkit/abi.h");
  for (const std::string name : {"Function", "Plugin", "Batch", "Call", "Binding", "Result",
                                 "Column", "Host", "Type", "Error"})
    boost::replace_all(header, "} Udfkit" + name + ";", "void* later[5]; } Udfkit" + name + ";");
  boost::replace_all(header, "REVISION 2", "REVISION 3");
  const std::string later = folder.write("later.h", header);
  const fs::path source = source_dir / "sample_plugins/plain_c/plain_c.c";
  run("create temporary function f as 'FirstWord' using jar " +
      folder.compile("a.so", source, {"-include", later}));
  CHECK(call("f", {{"string", R"(["to be"])"}}) == R"(["to"])");
  const std::string needy =
      folder.write("b.c", boost::replace_first_copy(read_file(source), "\"abi\": 1", "\"abi\": 3"));
  CHECK_FAILS(run("add jar " + folder.compile("b.so", needy, {"-include", later})),
              "b.so needs ABI revision 3");
}

}  // namespace udfkit::suite
