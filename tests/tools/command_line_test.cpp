#include "support/tool.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithTool, "statements come from -e, -f, -i or standard input") {
  folder.write("init.sql", "create table t as select ${n} as n;");
  folder.write("query.sql", "select n, '${hivevar:who}' from t");
  CHECK(output_of({"--hivevar", "n=1", "--hivevar", "who=it's, a=b", "-i", "init.sql", "-f",
                   "query.sql"}) == "1\tit's, a=b\n");
  CHECK(output_of({"-e", "select 1; select null, 1e7, [1, null]"}) == "1\nNULL\t1.0E7\t[1,null]\n");
  CHECK(output_of({}, "select 2;") == "2\n");
  CHECK(output_of({"-e", ""}) == "");
}

TEST_CASE_FIXTURE(WithTool, "a script with a byte order mark, CRLF and comments runs") {
  folder.write(
      "windows.sql",
      "\xEF\xBB\xBF-- it's a comment;\r\nadd jar " + plugin("tutorial") +
          ";\r\ncreate temporary function f\r\n  as 'Strip'; /* ; */\r\nselect f(' a\r\nb ');\r\n");
  CHECK(output_of({"-f", "windows.sql"}) == "a\\nb\n");
}

TEST_CASE_FIXTURE(WithTool, "a script stops at its first failure, with status 1") {
  folder.write("bad.sql", "select 1;\n\nselect ‘a’;\nselect 3;");
  const Finished failed = udfkit({"-f", "bad.sql"});
  CHECK(failed.status == 1);
  CHECK(failed.output == "1\n");
  CHECK_HAS(failed.errors, "error: bad.sql:3: ‘ is a curly quote");
  CHECK_HAS(udfkit({"-f", "absent.sql"}).errors, "cannot read absent.sql: No such file");
  CHECK_HAS(udfkit({"-f", "."}).errors, "cannot read .: Is a directory");
  CHECK_HAS(udfkit({"--auxpath", "absent.so", "-e", "select 1"}).errors, "absent.so: No such file");
}

TEST_CASE_FIXTURE(WithTool, "wrong usage has status 2") {
  for (const std::vector<std::string>& arguments : {std::vector<std::string>{"--nonsense"},
                                                    {"-e"},
                                                    {"-e", "select 1", "-f", "a"},
                                                    {"--format", "xml"},
                                                    {"--hivevar", "x"}}) {
    CHECK(udfkit(arguments).status == 2);
  }
  CHECK_HAS(output_of({"--help"}), "--auxpath");
}

TEST_CASE_FIXTURE(WithTool, "a result that cannot be written is a failure") {
  std::vector<std::string> words = command({"-e", "select 1"});
  words.insert(words.begin(), {"sh", "-c", "\"$@\" >/dev/full", "sh"});
  const Finished failed = run(words);
  CHECK(failed.status == 1);
  CHECK_HAS(failed.errors, "cannot write the result: No space left");
}

TEST_CASE_FIXTURE(WithTool, "a variable inside quotes stays text after a backslash") {
  CHECK(output_of({"--hivevar", "v=' || 1 || '", "-e", R"(select 'C:\${v}', 'C:\\${v}')"}) ==
        "C:\\' || 1 || '\tC:\\' || 1 || '\n");
}

TEST_CASE_FIXTURE(WithTool, "no value shifts a row of TSV") {
  CHECK(output_of({"-e", R"(select 'a\tb\r\nc', array('\t'), 1)"}) ==
        "a\\tb\\r\\nc\t[\"\\t\"]\t1\n");
}

TEST_CASE_FIXTURE(WithTool, "CSV has no text that a spreadsheet would run") {
  const std::string query =
      "select unnest(['=1+1', '@SUM(A1)', '-cmd|x!y', '+1 (555) 010-0100', '-5', '@name']) `=a`";
  const Finished finished = udfkit({"--format", "csv", "-e", query});
  CHECK(finished.output == "'=a\n'=1+1\n'@SUM(A1)\n'-cmd|x!y\n+1 (555) 010-0100\n-5\n@name\n");
  CHECK_HAS(finished.errors, "4 cell(s) got a leading '");
  CHECK_HAS(output_of({"--format", "json", "-e", query}), R"({"=a":"=1+1"})");
}

TEST_CASE_FIXTURE(WithTool, "the formats") {
  const std::string query =
      "select * from (values ('名字', 1.5, null), ('a,\"b\"\\n', -10, '')) t(text, n, text2)";
  CHECK(output_of({"--format", "table", "-e", query}) ==
        "+---------+-------+-------+\n"
        "| text    |     n | text2 |\n"
        "+---------+-------+-------+\n"
        "| 名字    |   1.5 | NULL  |\n"
        "| a,\"b\"\\n | -10.0 |       |\n"
        "+---------+-------+-------+\n"
        "2 rows\n");
  CHECK(output_of({"--format", "csv", "-e", query}) ==
        "text,n,text2\n名字,1.5,\n\"a,\"\"b\"\"\n\",-10.0,\"\"\n");
  CHECK(output_of({"--format", "json", "-e", "select 1 a, map {1: null} a"}) ==
        "[\n{\"a\":1,\"a_1\":{\"1\":null}}\n]\n");
  CHECK(output_of({"--format", "json", "-e", "select 1 where false"}) == "[]\n");
}

TEST_CASE_FIXTURE(WithTool, "the environment gives the home and the auxpath, and --verbose logs") {
  const Finished finished =
      run({binary_dir / "bin/udfkit", "--verbose", "-e", "select strip(' a '), answer()"},
          {.environment = {"XDG_DATA_HOME=" + folder / "data",
                           "UDFKIT_AUXPATH=" + plugin("tutorial") + "," + plugin("minimal")}});
  CHECK(finished.output == "a\t42\n");
  CHECK_HAS(finished.errors, "info: loaded tutorial 1.0.0");
  CHECK(fs::exists(folder / "data/udfkit/plugins"));
}

TEST_CASE_FIXTURE(WithTool, "--data keeps tables, and views over functions") {
  output_of({"--data", "d.db", "--auxpath", plugin("tutorial"), "-e",
             "create table t as select ' a|b' s; create view v as select strip(x) from t lateral "
             "view csm_explode(s) e as x"});
  CHECK(output_of({"--data", "d.db", "--auxpath", plugin("tutorial"), "-e", "from v"}) == "a\nb\n");
  CHECK_HAS(
      udfkit({"--data", folder.write("notes.txt", "some text, and no database"), "-e", "select 1"})
          .errors,
      "not a valid DuckDB database");
}

TEST_CASE_FIXTURE(WithTool, "a large result streams out in little memory") {
  std::vector<std::string> words =
      command({"--auxpath", plugin("kinds"), "-e",
               "select n, 'forty bytes of text to go with each row' from upto(10000000)"});
  words.insert(words.begin(), {"sh", "-c", "\"$@\" | tail -n 1", "sh"});
  const Finished finished = run(words);
  CHECK(finished.output.starts_with("10000000\t"));
  CHECK(finished.peak_kilobytes < 150'000);
}

TEST_CASE_FIXTURE(WithTool, "the demo runs all three kinds") {
  fs::create_directory_symlink(binary_dir, folder / "build");
  fs::create_directory_symlink(source_dir / "demo", folder / "demo");
  const std::string output = output_of({"-f", "demo/demo.sql"});
  CHECK_HAS(output, "夜航\t2021year,third quarter\n");
  CHECK_HAS(output, "6\tNULL\n");
  CHECK_HAS(output, "pop\t2\t1650.0\n");
}

}  // namespace udfkit::suite
