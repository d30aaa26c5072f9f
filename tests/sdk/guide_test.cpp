#include "support/session.hpp"
#include "udfkit/loader/groups.hpp"

namespace udfkit::suite {
namespace {

std::string code_blocks_of(const fs::path& page) {
  const std::string text = read_file(page);
  const std::string fence = "```cpp\n";
  std::string code;
  for (std::size_t start = 0; (start = text.find(fence, start)) != std::string::npos;) {
    start += fence.size();
    code += text.substr(start, text.find("```", start) - start);
  }
  return code;
}

struct WithExamples : WithSession {
  void load(const fs::path& page, const std::vector<std::string>& classes,
            const std::string& more_code = "") const {
    const std::string source =
        folder.write("examples.cpp", code_blocks_of(source_dir / page) + more_code);
    run("add jar " +
        folder.compile("examples.so", source,
                       {"-fvisibility=hidden", "-fno-gnu-unique", "-Wall", "-Wextra", "-Werror"}));
    for (const std::string& name : classes)
      run("create temporary function " + name + " as '" + name + "'");
  }

  std::string first_column_of(const std::string& name, const Column& argument) const {
    const Call rows({argument});
    return to_json(rows.bind(function(name))->make_table()->process(rows.batch(), 100).columns[0])
        .dump();
  }

  // Over the rows twice: once directly, and once through a partial.
  std::string aggregate(const std::string& name, const Column& argument) const {
    const Call rows({argument});
    const auto bound = rows.bind(function(name));
    loader::Groups first(*bound);
    loader::Groups second(*bound);
    first.iterate(rows.batch(), {});
    second.iterate(rows.batch(), {});
    second.merge({&first.terminate_partial(0, 1).array()}, 1, {});
    return to_json(second.terminate(0, 1)).dump();
  }
};

}  // namespace

TEST_CASE_FIXTURE(WithExamples, "the README's plugin works") {
  load("README.md", {"Twice"});
  CHECK(call("twice", {{"int", "[21]"}}) == "[42.0]");
}

TEST_CASE_FIXTURE(WithExamples, "the tutorial's plugin works") {
  load("docs/tutorial.md", {"Initial", "Commonest"});
  CHECK(call("initial", {{"string", R"(["Ada"])"}}) == R"(["A"])");
  CHECK(aggregate("commonest", {"string", R"(["c","b","a","b","c"])"}) == R"(["b"])");
}

TEST_CASE_FIXTURE(WithExamples, "the examples of generic functions work") {
  load("docs/generic-functions.md",
       {"ArrayContains", "Clamp", "CountDifferent", "CountLeaves", "FieldOf"});
  CHECK(call("arraycontains", {{"array<int>", "[[null,2],[3]]"}, {"double", "[2]"}}) ==
        "[true,false]");
  CHECK(call("clamp", {{"double", "[-1,0.5,7]"}}) == "[0.0,0.5,1.0]");
  CHECK(aggregate("countdifferent", {"array<int>", "[[1],[],[1],null]"}) == "[2]");
  CHECK(call("countleaves", {{"array<array<int>>", "[[[1,null],[2]]]"}}) == "[2]");
  CHECK(call("fieldof", {{"struct<a:int,b:date>", "[[1,2]]"}, {"string", R"(["b"])", true}}) ==
        "[2]");
}

TEST_CASE_FIXTURE(WithExamples, "the guide's examples work") {
  load("docs/writing-functions.md",
       {"Shout", "Ratio", "Size", "Lengths", "Repeat", "Truncate", "Words", "Countdown", "Longest",
        "Product", "IsListed", "Tests"},
       "struct Tests { bool evaluate() const { test_examples(); return true; } }; "
       "UDFKIT_FUNCTION(Tests);");
  CHECK(call("tests") == "[true]");
  CHECK(first_column_of("words", {"string", R"(["to be",null,"or"])"}) == R"(["to","be","or"])");
  CHECK(first_column_of("countdown", {"bigint", "[3,0,1]"}) == "[3,2,1,1]");
  CHECK(aggregate("product", {"double", "[2,null,3]"}) == "[36.0]");
  CHECK(aggregate("longest", {"string", R"(["be","not","or"])"}) == R"(["not"])");
  run("add file " + folder.write("words.txt", "to be"));
  CHECK(call("islisted", {{"string", R"(["be","or"])"}}) == "[true,false]");
  CHECK(call("shout", {{"string", R"(["hi"])"}}) == R"(["hi!"])");
  CHECK(call("ratio", {{"int", "[1,1,1]"}, {"int", "[2,null,0]"}}) == "[0.5,1.0,null]");
  CHECK(call("size", {{"array<string>", R"([["a","b"]])"}}) == "[2]");
  CHECK(call("lengths", {{"array<string>", R"([["ab",null]])"}}) == R"([[["ab",2]]])");
  CHECK(call("repeat", {{"string", R"(["ab"])"}}) == R"(["abab"])");
  CHECK(call("truncate", {{"double", "[1.278]"}, {"int", "[1]", true}}) == "[1.2]");
}

}  // namespace udfkit::suite
