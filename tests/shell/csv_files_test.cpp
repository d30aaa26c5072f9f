#include <boost/algorithm/string/replace.hpp>

#include "support/process.hpp"
#include "support/sql.hpp"

namespace udfkit::suite {
namespace {

struct WithFiles : WithSql {
  std::string select(const std::string& outputs, const std::string& text,
                     const std::string& name = "f.csv") {
    return sql("select " + outputs + " from '" + folder.write(name, text) + "'");
  }
  std::string with(const std::string& options, const std::string& name = "f.csv") {
    return sql("from csv_file('" + folder / name + "', " + options + ")");
  }
};

}  // namespace

// A title above the header makes DuckDB's reader survey the file.
TEST_CASE_FIXTURE(WithFiles, "a plain file gets the types that DuckDB's reader would find") {
  for (const std::string end : {"\n", "\r\n"}) {
    std::string rows = "n,x,s,d" + end;
    for (int row = 0; row < 60'000; ++row)
      rows += std::to_string(row) + R"(,"7","a, ""b""",2020-01-02)" + end;
    for (const std::string last : {"", "1,2.5,,2020-01-02 03:04:05", "3000000000,1,x,\n\n", ",,,",
                                   "1,2.5,\"two\nlines\",", "1,2.5,5\" nail,", "1, 2.5 ,\"\","}) {
      INFO(end.size() << last);
      const std::string outputs = "count(*), sum(n), sum(x), count(s), max(d), typeof(max(n))";
      const std::string text = rows + boost::replace_all_copy(last, "\n", end);
      CHECK(select(outputs, text) == select(outputs, "Title" + end + text, "titled.csv"));
    }
    CHECK_FAILS(select("x", rows + (end.size() == 2 ? "\n" : "\r\n")), "mixes its line ends");
    CHECK_FAILS(select("sum(x)", rows + "1,N/A,a,"), "'N/A' in row 60002");
    CHECK_FAILS(select("sum(x)", rows + "1,2,a"), "row 60002 does not have the 4 cell(s)");
  }
}

TEST_CASE_FIXTURE(WithFiles, "no row is lost to a guessed header") {
  CHECK_FAILS(select("*", "a\0011\nb\0012\n"), "CREATE EXTERNAL TABLE");
  CHECK_FAILS(select("count(*)", "a\tb\nc\td\n", "f.tsv"),
              "header=true) or csv_file('" + folder / "f.tsv" + "', header=false)");
  CHECK(with("header=false", "f.tsv") == "a b; c d");
  CHECK(select("b", "a,b\nc,d\n") == "d");
  CHECK_FAILS(select("column1", "a,b\nc,d\n"), "could be a header or data");
  CHECK_FAILS(select("count(*) as b", "a,b\nc,d\n"), "could be a header or data");
  CHECK_FAILS(select("a", "a,1\nb,2\n"), "looks like data, but the query names");
  const std::string people = "'" + folder.write("h.csv", "ann,rome\nbob,oslo\n") + "'";
  sql("create table s(ann int)");
  for (const std::string& query : {"select ann, (select count(*) from " + people + ") from s",
                                   "select s.ann, h.* from " + people + " h, s"})
    CHECK_FAILS(sql(query), "could be a header or data");
  CHECK(sql("with c as (from " + people + ") select c.ann from c") == "bob");
  CHECK(select("*", "a,1\nb,2\n") == "a 1; b 2");
  CHECK(select("column1", "N/A,1\n5,2\n") == "1; 2");
  CHECK(select("*", "name,n\na,1\n") == "a 1");
  CHECK_FAILS(select("*", "id,2023\n1,5\n"), "could be a header or data");
  CHECK_FAILS(select("*", "ann,\nbob,x\ncy,3\n"), "could be a title");
  CHECK(select("*", "1,2\r\n3,4\r\n") == "1 2; 3 4");
  CHECK_FAILS(select("n", "\"a\nb\"\r\nn,m\r\n1,2\r\n"), "mixes its line ends");
  CHECK(select("test_add(a, b)", "a,b\n1,2\n") == "3");
}

TEST_CASE_FIXTURE(WithFiles, "cells are cut only where they end") {
  CHECK(select("tags", "tags\na|b|c|\nd|e|f|\n") == "a|b|c|; d|e|f|");
  CHECK(select("tags", "tags\na;b\nc;d\n") == "a;b; c;d");
  CHECK(select("array(s)", "n\ts\n1\t\\N\n2\t\n3\t\"x\n4\ty\n", "f.tsv") ==
        R"([null]; [""]; ["\"x"]; ["y"])");
  CHECK_FAILS(select("*", "n\ts\n1\t\"a,b\"\n", "f.tsv"), "quotes=true");
  CHECK(with("quotes=true", "f.tsv") == "1 a,b");
  CHECK_FAILS(select("*", "n|s\n1|a\n"), "delim='|'");
  CHECK_FAILS(select("*", "1,a;b\n2,c;d\n"), "delim=','");
}

TEST_CASE_FIXTURE(WithFiles, "a broken file is refused with the place") {
  CHECK_FAILS(select("*", "1,2\n3,4,5\n6,7,8\n9,10,11\n"), "row 2 does not have the 2 cell(s)");
  CHECK_FAILS(select("a", "a,b\n1,2\n3\n"), "row 3 does not have");
  CHECK_FAILS(select("a", "a,b\n1,\"x\n2,y\n"), "has a quote that is not closed");
  CHECK_FAILS(select("a", "a,b\n1,caf\xE9\n"), "is not UTF-8 in row 2");
  CHECK_FAILS(select("*", std::string("\xFF\xFE"
                                      "a\0",
                                      4)),
              "UTF-16");
  CHECK_FAILS(select("a", "a,b\n1,2\r\n3,4\n"), "mixes its line ends");
  CHECK_FAILS(select("*", ""), "is empty");
}

TEST_CASE_FIXTURE(WithFiles, "no value changes, however late in the file") {
  std::string rows = "v\n";
  for (int row = 0; row < 40'000; ++row) rows += "7\n";
  for (const std::string late : {"2.6", "1.10", "3000000000"})
    CHECK(select("v", rows + late).ends_with("; " + late));
  for (const std::string late : {"000123", "12345678901234567891", "F", "1E5", "+1", "1,200"}) {
    CHECK_FAILS(select("v", rows + '"' + late + '"'), "has '" + late + "' in row 40002");
    CHECK(with("text=['v']").ends_with("; 7; " + late));
  }
  std::string days = "v\n";
  for (int row = 0; row < 40'000; ++row) days += "01/02/2024\n";
  CHECK(select("min(v)", days + "02/13/2024") == "2024-01-02");
  CHECK_FAILS(select("v", "v\n13/02/2024" + days.substr(1) + "02/13/2024"), "several spellings");
  const std::pair<std::string, std::string> types[] = {
      {"1\n-2147483648", "INTEGER"},
      {"1\n0.30000000000000004", "DOUBLE"},
      {"1.0E7\nNaN", "DOUBLE"},
      {"1.10\n2.25", "DECIMAL(18,2)"},
      {"01234\n90210", "VARCHAR"},
      {"0.00020164295512421895\n1e-05\n-inf", "DOUBLE"},
      {"1\nNULL\n\\N\n 2", "INTEGER"},
      {"true\nfalse", "BOOLEAN"},
      {"T\nF", "VARCHAR"},
      {"2020-02-29", "DATE"},
      {"2021-02-29", "VARCHAR"},
      {"01/02/2024\n13/02/2024", "DATE"},
      {"2020-01-02 03:04:05.6", "TIMESTAMP"},
      {"1\n\"\"", "INTEGER"}};
  for (const auto& test : types)
    CHECK(select("distinct typeof(v)", "v\n" + test.first) == test.second);
  CHECK_FAILS(select("*", "n;price\n1;2,50\n"), "decimal_comma=true");
  CHECK(with("decimal_comma=true") == "1 2.50");
  CHECK_FAILS(select("x", "n;x\n1;1,5E-05\n"), "decimal_comma=true");
  CHECK_FAILS(select("*", "n;plays\n1;1.200\n"), "may set off thousands");
  CHECK(with("decimal_comma=true") == "1 1200");
  CHECK(with("decimal_comma=false") == "1 1.200");
  CHECK(select("max(x)", "n;x\n1;1.234\n2;0.125\n") == "1.234");
}

TEST_CASE_FIXTURE(WithFiles, "an odd cell is an error whose first advice can be pasted") {
  const std::pair<std::string, std::string> cases[] = {
      {"5\n\"1,200\"", "5; 1200"},  {"5\nN/A", "5; NULL"},
      {"5\n007", "5; 7"},           {"+5\n-3", "5; -3"},
      {"9\n.\n.", "9; NULL; NULL"}, {"1.10\n1.1", "1.10; 1.10"},
      {"01/02/2024", "2024-02-01"}, {"2024-02-29\n-", "2024-02-29; NULL"}};
  for (const auto& test : cases) {
    const std::string error = error_of([&] { select("v", "v\n" + test.first); });
    const std::size_t start = error.find("csv_file(");
    REQUIRE_MESSAGE(start != std::string::npos, error);
    CHECK(sql("select v from " + error.substr(start, error.find(" or ", start) - start)) ==
          test.second);
  }
  CHECK(select("sum(n)", "n,v\n1,5\n2,N/A\n") == "3");
  CHECK_FAILS(select("*", "n,v\n1,5\n2,N/A\n"), "the column v has 'N/A' in row 3");
}

TEST_CASE_FIXTURE(WithFiles, "spaces after separators and blank lines change nothing") {
  for (const std::string text :
       {"s, n, d\na, 10, 2024-02-29\nb, 9, \n", "s,n,d\n\na,10,2024-02-29\n  \nb,9,\n\n"})
    CHECK(select("max(s), max(n), max(d), count(*)", text) == "b 10 2024-02-29 2");
  CHECK(select("array(s)", "n, s\n1,  a\n2, \" b, c\"\n3, \n") == R"([" a"]; [" b, c"]; [null])");
  CHECK(select("array(s)", "n, s\n1,  a\n2,\"b, c\"\n3,\n") == R"([" a"]; ["b, c"]; [null])");
  CHECK(select("b", "a, b\nx,\"y, z\"\n") == "y, z");
  CHECK(select("n", "n\n1\n\n2\n") == "1; 2");
}

TEST_CASE_FIXTURE(WithFiles, "a path that names a file reads that file") {
  folder.write("a1.csv", "n\n1\n");
  CHECK(select("n", "n\n2\n", "a[1].csv") == "2");
  CHECK(sql("from read_csv('" + folder / "a[1].csv')") == "2");
  CHECK(sql("from '" + folder / "a[12].csv'") == "1");
}

TEST_CASE_FIXTURE(WithFiles, "a gzip file that is cut short or damaged is an error") {
  std::string rows = "n\n";
  for (int row = 0; row < 5000; ++row) rows += std::to_string(row) + "\n";
  run({"gzip", folder.write("f.csv", rows)});
  const std::string whole = read_file(folder / "f.csv.gz");
  CHECK(select("count(*)", whole, "f.csv.gz") == "5000");
  std::string wrong_sum = whole;
  wrong_sum[whole.size() - 6] ^= 1;
  for (const std::string& bytes :
       {whole.substr(0, whole.size() / 2), whole.substr(0, whole.size() - 1), wrong_sum}) {
    CHECK_FAILS(select("count(*)", bytes, "f.csv.gz"), "is no whole gzip file");
    CHECK_FAILS(sql("from read_csv('" + folder / "f.csv.gz')"), "is no whole gzip file");
  }
}

TEST_CASE_FIXTURE(WithFiles, "the demo's file reads the same as spreadsheets and Windows save it") {
  using boost::replace_all_copy;
  const std::string clean = read_file(source_dir / "demo/songs.csv");
  const std::string expected = select("*", clean);
  const std::string commas(
      static_cast<std::size_t>(std::ranges::count(clean.substr(0, clean.find('\n')), ',')), ',');
  for (const std::string& rows :
       {clean, "Songs\n\n" + clean, "Songs" + commas + "\n" + commas + "\n" + clean,
        "\n" + clean + "\n" + commas + "\n", replace_all_copy(clean, "\n", ",,\n")}) {
    INFO(rows);
    CHECK(select("*", rows) == expected);
    CHECK(select("*", "\uFEFF" + replace_all_copy(replace_all_copy(rows, "\n", "\r\n"), ",",
                                                  ";")) == replace_all_copy(expected, ",", ";"));
  }
  run({"gzip", folder.write("g1.csv", clean), folder.write("g2.csv", clean)});
  CHECK(sql("from '" + folder / "g*.csv.gz'") == expected + "; " + expected);
}

}  // namespace udfkit::suite
