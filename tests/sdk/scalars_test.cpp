#include "support/session.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithPlugins, "every primitive type is read and written") {
  CHECK(call("primitives", {{"boolean", "[true,null]"},
                            {"tinyint", "[1]"},
                            {"smallint", "[300]"},
                            {"float", "[1.25]"},
                            {"decimal(12,2)", "[199]"},
                            {"date", "[10]"},
                            {"timestamp", "[5000000000]"},
                            {"binary", R"(["abc"])"}}) ==
        R"([[false,2,301,2.5,200,11,5000000001,"bc"],null])");
}

TEST_CASE_FIXTURE(WithPlugins, "nested values are views, writers or containers") {
  CHECK(call("sum_of", {{"array<bigint>", "[[1,null,2],[],null]"}}) == "[3,0,null]");
  CHECK(call("reversed", {{"array<string>", R"([["a","b"],null,[]])"}}) ==
        R"([["b","a"],null,[]])");
  CHECK(call("tally", {{"array<string>", R"([["b","a","b"]])"}}) == R"([[["a",1],["b",2]]])");
  CHECK(call("lookup", {{"map<string,double>", R"([[["a",1.5],["b",2.5]]])"},
                        {"string", R"(["b","c"])"}}) == "[2.5,null]");
  CHECK(call("regroup",
             {{"array<struct<name:string,age:int>>", R"([[["ann",3],["bo",null]],null])"}}) ==
        R"([[["ann",[[3,["a",null]]]],["bo",[[null,["b",null]]]]],null])");
}

TEST_CASE_FIXTURE(WithPlugins, "a NULL inside a value needs an optional") {
  CHECK_FAILS(call("reversed", {{"array<string>", R"([["a",null]])"}}),
              "found a NULL where a value of type string is needed");
}

TEST_CASE_FIXTURE(WithPlugins, "only an optional parameter sees NULL") {
  CHECK(call("or_else", {{"int", "[1,null,null]"}, {"int", "[7,8,null]"}}) == "[1,8,null]");
  CHECK(call("or_else", {{"void", "[null]", true}, {"int", "[7,8]"}}) == "[7,8]");
  CHECK(call("test_add", {{"void", "[null,null]"}, {"int", "[7,8]"}}) == "[null,null]");
}

TEST_CASE_FIXTURE(WithPlugins, "constants and variadic arguments") {
  const Column comma{"string", R"([","])", true};
  CHECK(call("join_all", {comma, {"string", R"(["a",null])"}, {"int", "[5]", true}}) ==
        R"(["a,5","-,5"])");
  CHECK(call("join_all", {comma}) == R"([""])");
  CHECK(call("join_all", {{"string", "[null]", true}, {"string", R"(["a","b"])"}}) ==
        "[null,null]");
  CHECK_FAILS(call("join_all", {{"string", R"([","])"}}),
              "join_all(string): argument 1 must be a constant");
  CHECK_FAILS(call("setting", {{"string", "[null]", true}}), "argument 1 must not be NULL");
}

TEST_CASE_FIXTURE(WithPlugins, "a whole-batch function gets full spans without NULLs") {
  CHECK(call("scale", {{"double", "[1,2,3]"}, {"int", "[2,3,4]"}}) == "[2.0,6.0,12.0]");
  CHECK(call("scale", {{"double", "[null,2,null,4]"}, {"int", "[10]", true}}) ==
        "[null,20.0,null,40.0]");
  CHECK(call("scale", {{"double", "[null,null]"}, {"int", "[1,1]"}}) == "[null,null]");
}

TEST_CASE_FIXTURE(WithPlugins, "a generic function checks its own arguments") {
  CHECK_FAILS(call("test_add", {{"string", R"(["1"])"}, {"int", "[1]"}}),
              "test_add(string, int): argument 1 must be int, but is string");
  CHECK_FAILS(call("test_add", {{"int", "[1]"}}), "test_add(int): takes 2 arguments, but got 1");
  CHECK_FAILS(call("echo"), "takes at least 1 argument, but got 0");
  CHECK_FAILS(call("echo", {{"int", "[1]"}, {"int", "[1]"}}), "takes 1 argument, but got 2");
  CHECK_FAILS(call("wrong_type", {{"int", "[1]"}}), "declared the type tinyint, but writes bigint");
}

TEST_CASE_FIXTURE(WithPlugins, "any exception becomes an error with the function's name") {
  const auto thrown = [&](const std::string& what) {
    return error_of([&] { call("throw", {{"string", "[\"" + what + "\"]"}}); });
  };
  CHECK(thrown("error") == R"(throw(string): as asked; the row has ("error"))");
  CHECK(thrown("argument").starts_with("throw(string): argument 1 is unwelcome;"));
  CHECK(thrown("standard").starts_with("throw(string): from the library;"));
  CHECK(thrown("memory") == "throw(string): ran out of memory");
  CHECK(
      thrown("number").starts_with("throw(string): threw an exception that is no std::exception;"));
  CHECK(thrown("long").ends_with(R"(--...; the row has ("long"))"));
}

TEST_CASE_FIXTURE(WithPlugins, "an error has its code and row, and the instance can go on") {
  const Call bad({{"string", R"(["ok",null,"argument"])"}});
  const auto instance = bad.bind(function("throw"))->make_scalar();
  try {
    instance->evaluate(bad.batch(), 1);
    FAIL("no error");
  } catch (const loader::Error& error) {
    CHECK(error.status() == UDFKIT_BAD_ARGUMENT);
    CHECK(error.row().value_or(-1) == 2);
  }
  CHECK(to_json(instance->evaluate(Call({{"string", R"(["ok"])"}}).batch(), 0)).dump() == "[0]");
}

TEST_CASE_FIXTURE(WithPlugins, "shared data is made once a bind") {
  const Call none{};
  const auto number_from = [&](const auto& bound) {
    return to_json(bound->make_scalar()->evaluate(none.batch(), 0))[0].template get<int>();
  };
  const auto bound = none.bind(function("times_shared"));
  const int first = number_from(bound);
  CHECK(number_from(bound) == first);
  CHECK(number_from(none.bind(function("times_shared"))) == first + 1);
}

TEST_CASE_FIXTURE(WithPlugins, "a very large result comes in parts") {
  const Call large(
      {{"int", Json(std::vector<int>(100, 3 << 20)).dump()}, {"string", R"(["x"])", true}});
  for (const bool uses_views : {false, true}) {
    const auto instance = large.bind(function("filler"), uses_views)->make_scalar();
    int parts = 0;
    for (std::int64_t done = 0; done < 100; ++parts) {
      const loader::ColumnView part = instance->evaluate(large.batch(), done);
      CHECK(part.own_bytes().size() == static_cast<std::size_t>(part.size()) * (3 << 20));
      CHECK(part.own_bytes().size() < (128 << 20));
      done += part.size();
    }
    CHECK(parts > 2);
  }
}

TEST_CASE_FIXTURE(WithPlugins,
                  "extend adds elements that are not NULL, whatever stood there before") {
  CHECK(call("doubled",
             {{"array<int>", "[[1],[],null,[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17],[5,6]]"}}) ==
        "[[[2]],[[]],null,[[2,4,6,8,10,12,14,16,18,20,22,24,26,28,30,32,34]],[[10,12]]]");
  CHECK_FAILS(call("doubled", {{"array<int>", "[[1,null]]"}}), "found a NULL");
}

}  // namespace udfkit::suite
