#include "support/arrays.hpp"
#include "support/checks.hpp"
#include "udfkit/loader/format.hpp"

namespace udfkit::suite {
namespace {

using loader::Type;

std::string printed(const std::string& spelling, const Json& value,
                    decltype(loader::append_value) append = loader::append_value) {
  const Type type = Type::parse(spelling);
  const Array array(type, Json::array({value}));
  std::string text;
  append(text, {*array.input().array, type}, 0);
  return text;
}

}  // namespace

TEST_CASE("types are spelled as Hive spells them") {
  CHECK(Type::parse(" MAP < Varchar(10), array<STRUCT<a: INTEGER, `b ``c`:decimal( 5 )>> >")
            .spelling() == "map<string,array<struct<a:int,`b ``c`:decimal(5,0)>>>");
  CHECK(Type::parse("decimal").spelling() == "decimal(10,0)");
  CHECK_FAILS(Type::parse("array<int"), "needs '>' at character 10");
  CHECK_FAILS(Type::parse("int int"), "needs its end");
  CHECK_FAILS(Type::parse("uuid"), "'uuid' is not a type");
  CHECK_FAILS(Type::parse("decimal(39,0)"), "precision from 1 to 38");
  CHECK_FAILS(Type::parse("struct<a:int,A:int>"), "two fields named 'A'");
}

TEST_CASE("types nest 64 deep and no deeper") {
  const auto nested = [](std::size_t depth) {
    std::string spelling;
    for (std::size_t level = 0; level < depth; ++level) spelling += "array<";
    return spelling + "int" + std::string(depth, '>');
  };
  CHECK(Type::parse(nested(64)).spelling() == nested(64));
  CHECK_FAILS(Type::parse(nested(65)), "more than 64 levels");
  CHECK_FAILS(Type::parse(nested(1'000'000)), "more than 64 levels");
  CHECK_FAILS(Type::array(Type::parse(nested(64))), "more than 64 levels");
}

TEST_CASE("values print as Hive prints them") {
  CHECK(printed("double", 1e7) == "1.0E7");
  CHECK(printed("double", 9999999.0) == "9999999.0");
  CHECK(printed("double", 0.001) == "0.001");
  CHECK(printed("double", -0.00012345) == "-1.2345E-4");
  CHECK(printed("double", -0.0) == "-0.0");
  CHECK(printed("double", -HUGE_VAL) == "-Infinity");
  CHECK(printed("float", 0.1) == "0.1");
  CHECK(printed("decimal(5,2)", -5) == "-0.05");
  CHECK(printed("decimal(5,2)", 150) == "1.50");
  CHECK(printed("date", -1) == "1969-12-31");
  CHECK(printed("timestamp", -500'000) == "1969-12-31 23:59:59.5");
  CHECK(printed("timestamp", 60'000'000) == "1970-01-01 00:01:00");
  CHECK(printed("string", nullptr) == "NULL");
}

TEST_CASE("Hive's JSON is not quite JSON") {
  const std::string type = "struct<Map:map<int,string>,n:double,b:binary>";
  const Json value = {Json::array({{1, "a\t\"\x01"}, {2, nullptr}}), NAN, "hi"};
  CHECK(printed(type, value) == R"({"map":{1:"a\t\"\u0001",2:null},"n":NaN,"b":hi})");
  CHECK(printed(type, value, loader::append_json) ==
        R"({"Map":{"1":"a\t\"\u0001","2":null},"n":"NaN","b":"aGk="})");
}

}  // namespace udfkit::suite
