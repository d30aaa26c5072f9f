#include "support/checks.hpp"
#include "udfkit/loader/statement.hpp"
#include "udfkit/loader/tokens.hpp"

namespace udfkit::suite {
namespace {

using namespace loader;
using Texts = std::vector<std::string>;

template <class T>
T parsed(std::string_view text) {
  return std::get<T>(parse_statement(text).value());
}

Texts split(std::string_view text) {
  const Script script = split_script(text);
  return {script.statements.begin(), script.statements.end()};
}

std::string value_of(std::string_view literal) { return tokenize(literal).at(0).value(); }

}  // namespace

TEST_CASE("a script splits at semicolons outside quotes, comments and paths") {
  CHECK(split("a ';' \";\" `;`; -- it's; \n b /* ; */ c;; $$;$$") ==
        Texts{"a ';' \";\" `;`", "b /* ; */ c", "$$;$$"});
  CHECK(split("add jar /a--b/*/it's.so; set x=it's -- why\n; c") ==
        Texts{"add jar /a--b/*/it's.so", "set x=it's", "c"});
  CHECK(split("-- nothing\n").empty());
  CHECK(split_script("a; -- done").is_complete);
  CHECK_FALSE(split_script("a; b").is_complete);
  CHECK_FALSE(split_script("a 'b;").is_complete);
  CHECK_FALSE(split_script("a; /* b;").is_complete);
}

TEST_CASE("a script may have a byte order mark and any line ends") {
  CHECK(script_text("\xEF\xBB\xBF"
                    "a\r\nb\rc\n") == "a\nb\nc\n");
  CHECK_FAILS(script_text(std::string("\xFF\xFE"
                                      "a\0",
                                      4)),
              "UTF-16");
  CHECK_FAILS(tokenize("select\n'caf\xE9'"), "line 2 of the statement is not UTF-8");
  CHECK(tokenize("select\u00A01\u3000").size() == 2);
}

TEST_CASE("strings have Hive's escapes") {
  CHECK(value_of(R"('it''s \'\t\101\201\u4e2d\ud83d\ude00\d\%\\')") == "it's '\tA201中😀d\\%\\");
  CHECK(value_of(R"("say ""hi""")") == "say \"hi\"");
  CHECK(value_of("`a``b\\`") == "a`b\\");
  CHECK_FAILS(value_of(R"('\ud83d')"), "half of a character");
}

TEST_CASE("curly quotes get an error that says so") {
  CHECK(
      error_of([] { tokenize("select 1,\n  '名', ‘a’"); }) ==
      "‘ is a curly quote, as web pages and word processors write them; type ' or \" in its place\n"
      "LINE 2:   '名', ‘a’\n"
      "                ^");
  CHECK_FAILS(parse_statement("add jar “a.so”"), "curly quote");
  CHECK_FAILS(tokenize("select 'a’"), "a curly quote");
  CHECK(value_of("'“a”'") == "“a”");
}

TEST_CASE("function statements parse") {
  CHECK(parsed<AddResources>("ADD JARS a.so 'b c.so' \"d.so\" ../e-1,2.so;").sources ==
        Texts{"a.so", "b c.so", "d.so", "../e-1,2.so"});
  CHECK(parsed<DeleteResources>("delete jar").sources.empty());
  const auto create = parsed<CreateFunction>(
      "Create Temporary Function If Not Exists `f` As \"a.B\" Using Jar x/y.so, JAR 'z.so'");
  CHECK(create.name == "f");
  CHECK(create.class_name == "a.B");
  CHECK(create.jars == Texts{"x/y.so", "z.so"});
  CHECK(create.on_conflict == OnConflict::Keep);
  CHECK(parsed<DropFunction>("drop temporary function if exists f").if_exists);
  CHECK(parsed<DescribeFunction>("desc function extended 'f'").is_extended);
  CHECK(parsed<DescribeFunction>("desc function extended").name == "extended");
  CHECK(parsed<ShowFunctions>("show functions like strip").pattern.value_or("") == "strip");
  const auto set = parsed<Set>("set hivevar:my-key.x = a = 'b' c ");
  CHECK(set.key == "hivevar:my-key.x");
  CHECK(set.value.value_or("") == "a = 'b' c");
}

TEST_CASE("other statements are left to the engine") {
  for (const char* text :
       {"select 1", "create table t (a int)", "create temporary function f(x) as x",
        "delete from jar", "set threads to 2", "set variable x = 1", "describe t", "show tables",
        ""}) {
    CHECK_FALSE_MESSAGE(parse_statement(text), std::string(text));
  }
}

TEST_CASE("a malformed function statement says what was expected") {
  CHECK_FAILS(parse_statement("add jar"), "expected a path");
  CHECK_FAILS(parse_statement("create temporary function f as a.B"),
              "expected the class in quotes");
  CHECK_FAILS(parse_statement("create temporary function d.f as 'B'"), "belongs to no database");
  CHECK_FAILS(parse_statement("create or replace temporary function if not exists f as 'B'"),
              "exclude each other");
  CHECK_FAILS(parse_statement("list jars select 1"), "is a ; missing?");
  CHECK_FAILS(parse_statement("set a=b\nselect 1"), "is a ; missing?");
}

TEST_CASE("a variable inside quotes stays text") {
  const std::map<std::string, std::string> settings{{"hivevar:v", "it's \\ `x`"}, {"n", "1 + 1"}};
  CHECK(substitute_variables("select ${n}, ${hiveconf:n} -- ${absent}", settings) ==
        "select 1 + 1, 1 + 1 -- ${absent}");
  for (const char* quoted : {"'${v}'", "\"${hivevar:v}\"", "`${v}`"})
    CHECK(value_of(substitute_variables(quoted, settings)) == "it's \\ `x`");
  CHECK(substitute_variables("'${absent}'", settings) == "'${absent}'");
  CHECK_FAILS(substitute_variables("select ${absent}", settings), "the variable absent is not set");
  CHECK_FAILS(substitute_variables("select '${hivevar:absent}'", settings), "is not set");
}

}  // namespace udfkit::suite
