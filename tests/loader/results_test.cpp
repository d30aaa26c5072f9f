#include "support/session.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithPlugins, "a malformed scalar result is an error with the function's name") {
  for (const auto& [fault, cause] : std::vector<std::pair<std::string, std::string>>{
           {"status", "no luck"},
           {"unknown status", "failed with status 99"},
           {"binary message", "\\xFF\\xFE is no text"},
           {"too few rows", "it has 1 rows, but 2 were asked for"},
           {"too many rows", "it has 3 rows, but 2 were asked for"},
           {"more without rows", "it has 0 rows"},
           {"descending offsets", "do not rise from 0"},
           {"offsets past the bytes", "past the 0 reserved"},
           {"offsets past the child", "past the 0 reserved"},
           {"invalid text", "not valid UTF-8"},
           {"nested invalid text", "not valid UTF-8"},
           {"null key", "a map has a NULL key"},
           {"wide decimal", "too many digits for decimal(3,1)"},
           {"slice past its source", "lies outside its 6 bytes"},
           {"slice of no argument", "argument 9"},
           {"slice inside a character", "not valid UTF-8"},
           {"slice of invalid text", "not valid UTF-8"},
           {"bad type", "initialize gave a bad result type"},
           {"no type", "initialize gave no result type"}}) {
    const Column name{"string", "[\"" + fault + "\"]", true};
    const std::string error = error_of([&] {
      call("faulty", {name, {"string", R"(["中文","x"])"}});
    });
    CHECK_HAS(error, "faulty(string, string): ");
    CHECK_HAS(error, cause);
  }
}

TEST_CASE_FIXTURE(WithPlugins, "malformed rows are an error with the function's name") {
  for (const auto& [fault, cause] : std::vector<std::pair<std::string, std::string>>{
           {"input row outside", "lie outside the batch"},
           {"input rows descend", "descend"},
           {"no input rows", "without their input rows"},
           {"rows past the room", "room for 100"},
           {"endless more", "forwarded none"},
           {"undeclared close", "forwards_on_close"},
           {"status", "must be a struct"}}) {
    const Call rows({{"string", "[\"" + fault + "\"]", true}});
    const std::string error = error_of([&] {
      const auto instance = rows.bind(function("faulty_rows"))->make_table();
      instance->process(rows.batch(), 100);
      instance->close(100);
    });
    CHECK_HAS(error, "faulty_rows(string): ");
    CHECK_HAS(error, cause);
  }
}

TEST_CASE_FIXTURE(WithPlugins, "a table function resumes, inside an input row too") {
  const Call limits({{"int", "[3,0,null,5,1]"}});
  const auto instance = limits.bind(function("upto"))->make_table();
  for (int batch = 0; batch < 2; ++batch) {
    std::string seen;
    for (bool has_more = true; has_more;) {
      const loader::TableRows& rows = instance->process(limits.batch(), 2);
      seen += Json(rows.input_rows).dump() + to_json(rows.columns[0]).dump() + " ";
      has_more = rows.has_more;
    }
    CHECK(seen == "[0,0][1,2] [0,3][3,1] [3,3][2,3] [3,3][4,5] [4][1] ");
  }
}

TEST_CASE_FIXTURE(WithPlugins, "close runs once, also when no row came") {
  const auto instance = Call({{"int", "[1]"}}).bind(function("total"))->make_table();
  CHECK(to_json(instance->close(10).columns[0]).dump() == "[0]");
  CHECK(instance->close(10).row_count == 0);
}

}  // namespace udfkit::suite
