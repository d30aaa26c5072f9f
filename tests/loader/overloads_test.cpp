#include "support/session.hpp"

namespace udfkit::suite {
namespace {

struct WithOverloads : WithPlugins {
  std::string pick(const std::string& name, const std::vector<std::string>& types) const {
    std::vector<Column> columns;
    for (const std::string& type : types)
      columns.push_back({type, type == "string" ? R"(["1"])" : "[1]"});
    return call(name, columns);
  }
};

}  // namespace

TEST_CASE_FIXTURE(WithOverloads, "overloads are chosen as Hive chooses them") {
  CHECK(pick("fewest", {"int", "int"}) == "[1]");
  CHECK(pick("fewest", {"tinyint", "tinyint"}) == "[2]");
  CHECK(pick("double_or_text", {"int"}) == "[1]");
  CHECK(pick("double_or_text", {"date"}) == "[2]");
  CHECK(pick("double_or_text", {"void"}) == "[null]");
  CHECK(pick("int_or_text", {"bigint"}) == "[2]");
  CHECK(pick("int_or_bigint", {"tinyint"}) == "[1]");
  CHECK(pick("one_or_many", {"int"}) == "[2]");
  CHECK(pick("one_or_many", {}) == "[1]");
  CHECK(pick("one_or_many", {"int", "smallint"}) == "[1]");
  CHECK_FAILS(pick("int_or_bigint", {"string"}),
              "int_or_bigint(string): no overload fits these arguments; the function takes (int) "
              "or (bigint)");
  CHECK_FAILS(pick("int_or_bigint", {"decimal(2,1)"}), "no overload fits");
  CHECK_FAILS(pick("crossed", {"int", "int"}), "fits both (int, bigint) and (bigint, int)");
  CHECK_FAILS(
      pick("strip", {}),
      "strip(): wrong number of arguments; the function takes (string) or (string, string)");
  CHECK_FAILS(pick("strip", {"boolean"}), "argument 1 must be string, but is boolean");
}

TEST_CASE_FIXTURE(WithOverloads,
                  "a wider integer is taken where nothing else fits, and its range is checked") {
  CHECK(pick("narrow", {"bigint"}) == "[2]");
  CHECK(call("add_numbers", {{"bigint", "[2147483646,null]"}, {"int", "[1]"}}) ==
        "[2147483647,null]");
  CHECK_FAILS(call("as_int", {{"bigint", "[1,2147483648]"}}),
              "as_int(bigint): argument 1 has the value 2147483648, which is out of range for int");
  CHECK_FAILS(call("as_int", {{"bigint", "[-2147483649]", true}}),
              "argument 1 has the value -2147483649");
  CHECK_FAILS(call("as_ints", {{"array<bigint>", "[[1],[2147483648]]"}}), "out of range for int");
  CHECK_FAILS(pick("test_add", {"bigint", "int"}), "must be int, but is bigint");
}

TEST_CASE_FIXTURE(WithOverloads, "values convert as in Hive") {
  CHECK(
      call("as_double",
           {{"string", R"([" 1.5 ","+2e3","3d",".5","x","","1 2","inf","--1","1e-999",null])"}}) ==
      "[1.5,2000.0,3.0,0.5,null,null,null,null,null,0.0,null]");
  CHECK(call("as_double", {{"decimal(38,18)", "[100000000000000000,-1234567890123456789]"}}) ==
        "[0.1,-1.2345678901234567]");
  CHECK(call("as_text", {{"decimal(6,2)", "[150,1000,0]"}}) == R"(["1.5","10","0"])");
  CHECK(call("as_text", {{"double", "[10000000,null]"}}) == R"(["1.0E7",null])");
  CHECK(call("as_text", {{"timestamp", "[86400000001]"}}) == R"(["1970-01-02 00:00:00.000001"])");
  CHECK(call("as_money", {{"decimal(9,3)", "[1005,-1005,1004,null]"}}) == "[101,-101,100,null]");
  CHECK(call("as_money", {{"int", "[9999]"}}) == "[999900]");
  CHECK_FAILS(call("as_money", {{"int", "[10000]"}}), "out of range for decimal(6,2)");
  CHECK(call("as_texts", {{"array<int>", "[[1,null],null,[]]"}}) == R"([["1",null],null,[]])");
  CHECK(call("as_texts", {{"array<void>", "[[null]]"}}) == "[[null]]");
  CHECK(call("regroup", {{"void", "[null,null]"}}) == "[null,null]");
  CHECK_FAILS(call("as_money", {{"double", "[1]"}}), "must be decimal(6,2), but is double");
}

}  // namespace udfkit::suite
