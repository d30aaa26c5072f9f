#include <regex>

#include "support/process.hpp"
#include "support/session.hpp"

namespace udfkit::suite {
namespace {

std::string compiler_errors(const std::string& declarations) {
  return run({UDFKIT_CXX_COMPILER, "-x", "c++", "-std=c++20", "-fsyntax-only", "-I",
              source_dir / "abi/include", "-I", source_dir / "sdk/include", "-"},
             {"#include <udfkit/udfkit.hpp>\n#include <set>\n" + declarations +
              "\nUDFKIT_FUNCTION(F);\n"})
      .errors;
}

}  // namespace

TEST_CASE("a wrong declaration gives one readable error") {
  const std::string aggregate = "void merge(State&, const State&); int terminate(const State&); };";
  const std::pair<std::string, std::string> mistakes[] = {
      {"struct F { int evalute(int); };", "needs one public evaluate"},
      {"struct F { int evaluate(int); int evaluate(double); };", "udfkit::Overloads"},
      {"struct F { F(int); int evaluate(int); };", "default constructor"},
      {"struct F { void initialize(); int evaluate(int); };", "initialize takes one"},
      {"class F { void initialize(const udfkit::Call&); public: int evaluate(int); };",
       "must be public"},
      {"struct F { std::optional<std::string_view> evaluate(std::string); };",
       "by const reference"},
      {"struct F { int evaluate(unsigned); };", "a parameter has no SQL type"},
      {"struct F { const char* evaluate(int); };", "the result has no SQL type"},
      {"struct F { void evaluate(int); };", "the result has no SQL type"},
      {"struct F { int evaluate(udfkit::Variadic<int>, int); };", "must be the last"},
      {"struct F { udfkit::Value evaluate(udfkit::Value); };", "needs an initialize"},
      {"struct F { template <class A, class B, class C> A evaluate(A, B, C); };", "at most two"},
      {"template <class T> struct F { struct State { T last; }; void iterate(State&, T);" +
           aggregate,
       "udfkit::Owned<T>"},
      {"template <class T> struct F { struct State { State(); T last; }; void iterate(State&, T);" +
           aggregate,
       "udfkit::Owned<T>"},
      {"struct F { void process(int); };", "udfkit::Rows"},
      {"struct F { using State = int; void iterate(State&, int); };", "an aggregate needs"},
      {"struct F { using State = int; void iterate(State, int);" + aggregate, "iterate(State&"},
      {"struct F { using State = std::set<int*>; void iterate(State&, int);" + aggregate,
       "terminate_partial"},
      {"struct A { int evaluate(int); }; struct B { using State = int; void iterate(State&);" +
           aggregate + "using F = udfkit::Overloads<A, B>;",
       "of one kind"},
  };
  const std::regex error("error:");
  for (const auto& [declarations, advice] : mistakes) {
    const std::string errors = compiler_errors(declarations);
    CHECK_HAS(errors, advice);
    CHECK_MESSAGE(std::distance(std::sregex_iterator(errors.begin(), errors.end(), error), {}) == 1,
                  errors);
  }
}

TEST_CASE_FIXTURE(WithPlugins, "the manifest comes from the declarations") {
  const loader::ClassInfo& strip = *function("strip").info;
  CHECK(strip.class_name == "tutorial.Strip");
  REQUIRE(strip.signatures.size() == 2);
  CHECK(strip.signatures[1].spelling() == "(string, string)");
  CHECK(strip.handles_null);
  CHECK(strip.examples.at(1).result == "nan");

  const loader::Signature& join = function("join_all").info->signatures.at(0);
  CHECK(join.spelling() == "(string, string...)");
  CHECK(join.constants == std::vector<std::size_t>{0});
  CHECK(function("setting").info->constants == std::vector<std::size_t>{0});
  CHECK(function("test_add").info->signatures.empty());
  CHECK(function("add_numbers").info->class_name == "com.example.MathUtils.addNumbers");
  CHECK(function("regroup").info->signatures.at(0).result.spelling() ==
        "map<string,array<struct<age:int,tags:array<string>>>>");
  CHECK(function("total").info->forwards_on_close);
  CHECK_FALSE(function("fail_on_close").info->forwards_on_close);
  CHECK(function("sequence_number").info->is_stateful);
  CHECK_FALSE(function("ticket").info->is_deterministic);
  CHECK(function("csm_explode").info->examples.at(0).result == "rock\npop");
  CHECK_HAS(run("describe function extended echo").back(), "kinds 0.1 \"quoted\"");
}

}  // namespace udfkit::suite
