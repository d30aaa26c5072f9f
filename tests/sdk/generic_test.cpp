#include <set>

#include "check/inputs.hpp"
#include "support/session.hpp"
#include "udfkit/loader/groups.hpp"
#include "udfkit/loader/names.hpp"

namespace udfkit::suite {
namespace {

struct WithGeneric : WithSession {
  WithGeneric() : WithSession({plugin("generic"), plugin("collections"), plugin("instants")}) {}

  std::string type_of(const std::string& name, const std::vector<Column>& columns) const {
    return Call(columns).bind(function(name))->result_type().spelling();
  }

  std::string through_partial(const std::string& name, const std::vector<Column>& columns) const {
    const Call rows(columns);
    const auto bound = rows.bind(function(name));
    loader::Groups first(*bound);
    loader::Groups second(*bound);
    first.iterate(rows.batch(), {});
    second.merge({&first.terminate_partial(0, 1).array()}, 1, {});
    return to_json(second.terminate(0, 1)).dump();
  }

  std::string compare(const std::string& left_type, const std::string& left,
                      const std::string& right_type, const std::string& right) const {
    return call("compare", {{left_type, "[" + left + "]"}, {right_type, "[" + right + "]"}});
  }
};

const std::string is_less = "[[-1,0,0]]";
const std::string is_equal = "[[0,1,1]]";
const std::string is_greater = "[[1,0,0]]";

}  // namespace

TEST_CASE_FIXTURE(WithGeneric, "a template runs in the common type of its arguments") {
  CHECK(call("at_least", {{"tinyint", "[1,9,null]"}, {"bigint", "[5]"}}) == "[5,9,null]");
  CHECK(type_of("at_least", {{"tinyint", "[1]"}, {"smallint", "[1]"}}) == "smallint");
  CHECK(type_of("at_least", {{"decimal(5,2)", "[1]"}, {"int", "[1]"}}) == "double");
  CHECK(type_of("at_least", {{"void", "[null]"}}) == "int");
  CHECK(call("at_least", {{"string", R"(["10","x"])"}, {"int", "[9]"}}) == "[10.0,null]");
  CHECK(type_of("array_intersect", {{"array<int>", "[[1]]"}, {"array<decimal(5,2)>", "[[1]]"}}) ==
        "array<decimal(12,2)>");
  CHECK(type_of("array_intersect", {{"array<date>", "[[1]]"}, {"array<timestamp>", "[[1]]"}}) ==
        "array<timestamp>");
  CHECK(call("array_intersect", {{"array<array<int>>", "[[[1],null,[2,null],[1]]]"},
                                 {"array<array<bigint>>", "[[[2,null],null,[1]]]"}}) ==
        "[[[1],[2,null]]]");
  CHECK(call("map_filter_keys", {{"map<date,struct<a:int>>", "[[[1,[5]],[2,null],[3,[7]]]]"},
                                 {"array<date>", "[[2,3,null]]"}}) == "[[[2,null],[3,[7]]]]");
  CHECK(type_of("widened", {{"smallint", "[1]"}, {"int", "[1]"}}) == "bigint");
  CHECK(type_of("widened", {{"float", "[1]"}, {"tinyint", "[1]"}}) == "double");
}

TEST_CASE_FIXTURE(WithGeneric, "among templates and typed classes, the nearest conversion wins") {
  const std::pair<std::string, std::string> choices[] = {{"tinyint", "[0]"},
                                                         {"bigint", "[1]"},
                                                         {"decimal(3,1)", "[1]"},
                                                         {"timestamp", "[2]"},
                                                         {"date", "[3]"}};
  for (const auto& [type, number] : choices)
    CHECK(type + call("chosen", {{type, "[1]"}}) == type + number);
}

TEST_CASE_FIXTURE(WithGeneric, "the manifest has a template's signatures, and errors show them") {
  CHECK(function("at_least").info->declared_calls() ==
        Lines{"(T, T) -> T, where T is a number", "(T) -> T, where T is a number"});
  CHECK(function("widened").info->declared_calls() ==
        Lines{"(T, int) -> any, where T is int or float"});
  CHECK(std::ranges::count(run("describe function extended map_filter_keys"),
                           "Signature:map_filter_keys(map<T,U>, array<T>) -> map<T,U>") == 1);
  CHECK_FAILS(
      call("at_least", {{"date", "[1]"}}),
      "at_least(date): argument 1 must be a number, but is date; the function takes (T, T)");
  CHECK_FAILS(call("at_least"), "takes 1 to 2 arguments, but got 0");
  CHECK_FAILS(call("widened", {{"bigint", "[1]"}, {"int", "[1]"}}), "must be int or float");
  CHECK_FAILS(call("widened", {{"int", "[1]"}, {"string", R"(["1"])"}}), "argument 2 must be int");
  CHECK_FAILS(call("array_intersect", {{"int", "[1]"}, {"array<int>", "[[1]]"}}),
              "argument 1 must be array<T>, but is int; the function takes (array<T>, array<T>)");
  CHECK_FAILS(call("array_intersect", {{"array<int>", "[[1]]"}, {"array<date>", "[[1]]"}}),
              "argument 2 must be array<int>, but is array<date>");

  const loader::Type types[] = {loader::Type::parse("int"), loader::Type::parse("date")};
  Lines declared;
  for (const char* name : {"at_least", "top_k"}) {
    for (const loader::Signature& signature : declarations_of(function(name), types, 2))
      declared.push_back(signature.spelling() + " " + signature.result.spelling());
  }
  CHECK(declared ==
        Lines{"(int) int", "(int, int) int", "(date, int) array<date>", "(int, int) array<int>"});
}

TEST_CASE_FIXTURE(WithGeneric, "a default argument makes a parameter optional") {
  const Column text{"string", R"(["a"])"};
  CHECK(call("pad", {text}) == R"(["a.."])");
  CHECK(call("pad", {text, {"int", "[2]"}, text}) == R"(["aa"])");
  // Another class spells this one out.
  CHECK(call("pad", {{"string", R"(["ab"])"}, {"int", "[9]"}}) == R"(["abab"])");
  CHECK(call("at_least", {{"double", "[-1.5,2]"}}) == "[0.0,2.0]");
  CHECK(call("counted", {{"array<date>", "[[7]]"}}) == "[[[[7],1]]]");
  CHECK(call("counted", {{"int", "[7]"}, {"int", "[5]", true}}) == "[[[7,5]]]");
}

TEST_CASE_FIXTURE(WithGeneric, "values compare and hash as in GROUP BY and ORDER BY") {
  CHECK(compare("int", "null", "string", "null") == is_equal);
  CHECK(compare("int", "null", "int", "-5") == is_less);
  CHECK(compare("int", "7", "int", "7") == is_equal);
  CHECK(compare("bigint", "-1", "bigint", "1") == is_less);
  CHECK(compare("double", "-0.0", "float", "0") == is_equal);
  CHECK(compare("tinyint", "3", "decimal(5,2)", "300") == is_equal);
  CHECK(compare("decimal(5,1)", "-15", "decimal(38,30)", "-1") == is_less);
  CHECK(compare("decimal(5,2)", "10", "double", "0.1") == is_equal);
  CHECK(compare("bigint", "9007199254740993", "double", "9007199254740992") == is_greater);
  CHECK(compare("string", R"("é")", "string", R"("z")") == is_greater);
  CHECK(compare("array<int>", "[1,null]", "array<double>", "[1,null]") == is_equal);
  CHECK(compare("array<int>", "[1]", "array<int>", "[1,null]") == is_less);
  CHECK(compare("map<int,int>", "[[1,2],[3,4]]", "map<int,int>", "[[3,4],[1,2]]") == is_equal);
  CHECK(compare("map<int,int>", "[[1,4],[3,2]]", "map<int,int>", "[[3,4],[1,2]]") == is_greater);
  CHECK_FAILS(compare("date", "1", "int", "1"),
              "compared a value of type date with one of type int");
}

TEST_CASE_FIXTURE(WithGeneric, "an owned value, a slice and a partial keep any value whole") {
  check::Random random(18);
  for (const std::string type :
       {"boolean", "smallint", "decimal(20,3)", "string", "array<boolean>",
        "map<string,array<date>>", "struct<`a>,b`:bigint,c:array<struct<d:string,e:void>>>"}) {
    INFO(type);
    Json values = Json::array();
    while (values.size() < 40)
      values.push_back(check::make_value(loader::Type::parse(type), true, random));
    Json earlier = values;
    earlier.insert(earlier.begin(), nullptr);
    earlier.erase(earlier.size() - 1);
    CHECK(call("previous", {{type, values.dump()}}) == earlier.dump());
    CHECK(call("middle", {{"array<" + type + ">", Json::array({values}).dump()}}) ==
          Json::array({Json::array({values[1], values[2], values[0]})}).dump());

    const auto distinct =
        Json::parse(through_partial("distinct_values", {{type, values.dump()}}))[0];
    std::set<Json> wanted(values.begin(), values.end());
    wanted.erase(nullptr);
    CHECK(std::set<Json>(distinct.begin(), distinct.end()) == wanted);
  }
}

TEST_CASE_FIXTURE(WithGeneric, "a partial is automatic for containers, structs and packed bytes") {
  CHECK(through_partial("hoard", {{"string", R"(["to","be","a","to","or"])"}}) ==
        R"(["a to to 4 3 oror"])");
  CHECK(through_partial("hoard", {{"string", "[null]"}}) == "[null]");
  CHECK(through_partial("packed", {{"int", "[-1,200]"}}) == "[[-1,200]]");
  CHECK(through_partial("top_k", {{"string", R"(["b","c","a","c"])"}, {"int", "[3]", true}}) ==
        R"([["c","c","b"]])");
}

TEST_CASE_FIXTURE(WithGeneric, "a state's memory is measured through its containers") {
  const Call rows({{"string", Json(Lines(100, std::string(1000, 'x'))).dump()}});
  const auto bound = rows.bind(function("hoard"));
  loader::Groups groups(*bound);
  groups.iterate(rows.batch(), {});
  // Three containers have each word.
  CHECK(groups.measure() > 300'000);
  CHECK(groups.measure() < 350'000);

  // One large word among small ones counts once in each place.
  Lines skewed(1000, "a");
  skewed[0] = std::string(1'000'000, 'x');
  loader::Groups other(*bound);
  other.iterate(Call({{"string", Json(skewed).dump()}}).batch(), {});
  CHECK(other.measure() > 6'000'000);
  CHECK(other.measure() < 8'000'000);
}

TEST_CASE_FIXTURE(WithGeneric, "call.convert reads text as Hive's casts do") {
  const auto converted = [&](const Column& column, const std::string& type) {
    return call("converted", {column, {"string", Json::array({type}).dump(), true}});
  };
  CHECK(converted({"string", R"(["12","-3.9","300","x"," 1",""])"}, "tinyint") ==
        "[12,-3,null,null,null,null]");
  CHECK(converted({"string", R"(["1970-1-2","1969-12-31 23:00:00","1970-02-30"])"}, "date") ==
        "[1,-1,null]");
  CHECK(converted({"array<string>", R"([["1970-01-01 00:00:01.5","no"]])"}, "array<timestamp>") ==
        "[[1500000,null]]");
  CHECK(converted({"date", "[1,2147483647]"}, "timestamp") == "[86400000000,9223372036854775807]");
  CHECK_FAILS(converted({"date", "[2000000000]"}, "timestamp"), "out of range for timestamp");
  CHECK_FAILS(converted({"map<string,int>", "[[]]"}, "map<int,int>"), "must be map<int,int>");
  // An overload gets none of these by itself.
  CHECK_FAILS(call("pad", {{"string", R"(["a"])"}, {"string", R"(["2"])"}}),
              "argument 2 must be int");
}

TEST_CASE_FIXTURE(WithGeneric, "an error shows its row, cut short") {
  std::string long_text;
  while (long_text.size() < 900) long_text += "中";
  const std::string error = error_of([&] {
    call("compare", {{"array<string>", Json::array({nullptr, {"x" + long_text}}).dump()},
                     {"binary", R"(["a","AB"])"}});
  });
  CHECK(error.ends_with("; the row has ([\"x" + long_text.substr(0, 57) + "..., X'4142')"));
}

TEST_CASE_FIXTURE(WithGeneric, "the row of an error hides a secret that is longer than the cut") {
  const std::string uri = "https://secret" + std::string(80, 't') + "@example.com/file";
  for (const Column& column : {Column{"string", Json::array({uri}).dump()},
                               Column{"array<string>", R"([[")" + uri + R"("]])"}}) {
    const std::string error = error_of([&] { call("compare", {column, {"binary", R"(["a"])"}}); });
    CHECK(error.find("https://*") != std::string::npos);
    CHECK(error.find("secret") == std::string::npos);
  }
}

TEST_CASE_FIXTURE(WithGeneric, "only a function that asks for an instant is given one") {
  const Column instant{"timestamp with local time zone", "[1500000]"};
  CHECK(call("hour_later", {instant}) == "[3601500000]");
  CHECK(call("shown", {instant}) == R"(["timestamp with local time zone 1970-01-01 00:00:01.5Z"])");
  CHECK_FAILS(call("text_of", {instant}),
              "argument 1 has a time zone, but the function takes local");
  CHECK_FAILS(call("hour_later", {{"timestamp", "[1]"}}), "must be timestamp with local time zone");
}

}  // namespace udfkit::suite
