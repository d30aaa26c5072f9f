#include "support/sql.hpp"

namespace udfkit::suite {
namespace {

struct WithJson : WithSql {
  std::string select(const std::string& outputs, const std::string& text) {
    return sql("select " + outputs + " from '" + folder.write("f.jsonl", text) + "'");
  }
};

}  // namespace

TEST_CASE_FIXTURE(WithJson, "JSON text stays as it is written") {
  for (const std::string text : {"01-02-03", "2024-1-2", "2024-01-02T03:04:05+02:00", "10:20",
                                 "007", "2024-02-29", "6F9619FF-8B86-D011-B42D-00C04FC964FF"})
    CHECK(select("v", R"({"v": ")" + text + "\"}") == text);
  CHECK(select("typeof(v)", R"({"v": "2024-02-29"})") == "DATE");
  CHECK(select("v", R"({"v": "a"} {"v": "b"} {"v": [1]})") == "a; b; [1]");
}

TEST_CASE_FIXTURE(WithJson, "a JSON number loses no digit, however late in the file") {
  std::string rows;
  for (int row = 0; row < 40'000; ++row) rows += "{\"v\": 1}\n";
  CHECK(select("max(v)", rows + R"({"v": 2.5})") == "2.5");
  CHECK(select("max(v)", rows + R"({"v": 12345678901234567891})") == "12345678901234567891");
  CHECK(select("max(late)", rows + R"({"late": true})") == "true");
  CHECK_FAILS(select("v", R"({"v": 0.5} {"v": 9007199254740993})"), "a double would lose digits");
  CHECK_FAILS(select("v", R"({"v": 0.12345678901234567890, "": [1], "s": "a\tb"} {"v": null})"),
              "text=['v']");
  CHECK(sql("from json_file('" + folder / "f.jsonl', text=['v'])") ==
        "0.12345678901234567890 [1] a\tb; NULL NULL NULL");
  CHECK_FAILS(select("v", R"({"v": 1} {"v": "-"} {"v": "-"})"), "among numbers");
  CHECK_FAILS(select("sum(v)", rows + R"({"v": "N/A"})"), "has \"N/A\" among numbers");
  CHECK(sql("select max(v) from json_file('" + folder / "f.jsonl', text=['v'])") == "N/A");
}

TEST_CASE_FIXTURE(WithJson, "JSON reads the same however it is laid out") {
  for (const std::string text :
       {"{\"a\":1,\"s\":{\"x\":[2]}}\n{\"a\":3}\n", "{\"a\":1,\"s\":{\"x\":[2]}}\r\n\r\n{\"a\":3}",
        "\uFEFF{\"a\":1,\"s\":{\"x\":[2]}}\n{\"a\":3}\n",
        "\uFEFF[{\"a\":1,\"s\":{\"x\":[2]}},\r\n{\"a\":3}]\r\n",
        "[\n {\"a\": 1,\n  \"s\": {\"x\": [2]}},\n {\"s\": null, \"a\": 3}\n]"})
    CHECK(select("*", text) == R"(1 {"x":[2]}; 3 NULL)");
  CHECK_FAILS(select("*", "{\"a\":1}\n{\"a\":"), "Malformed JSON");
  CHECK_FAILS(select("*", "[{\"a\":1},\n"), "is cut short");
  fs::create_directory(folder / "y=2024");
  CHECK(sql("from '" + folder.write("y=2024/f.json", R"({"a": 1})") + "'") == "1 2024");
  CHECK_FAILS(select("*", R"({"a": 1} {"A": 2})"), "differ only in case");
}

}  // namespace udfkit::suite
