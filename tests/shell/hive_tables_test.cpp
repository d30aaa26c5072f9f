#include "support/process.hpp"
#include "support/sql.hpp"

namespace udfkit::suite {
namespace {

struct WithTable : WithSql {
  std::string put(const std::string& name, std::string_view text) const {
    fs::create_directories(fs::path(location + "/" + name).parent_path());
    return folder.write("t [1]/" + name, text);
  }
  std::string read(const std::string& declaration) {
    return sql("drop table if exists t; create external table t " + declaration + " location '" +
               location + "'; from t");
  }
  const std::string location = folder / "t [1]";
};

}  // namespace

// The answer is Hive 2.3.10's.
TEST_CASE_FIXTURE(WithTable, "Hive's own text is read as Hive reads it") {
  put("000000_0",
      "1\1a\2b\1k\0031\2j\2k\0032\1x\0023\0011.555\1true\0012020-01-02\n\n2\1\1\1\1\1\1\n"
      "\\N\1\\N\2\1\\N\1\\N\1x\1TRUE\0012020-1-2\1extra\n3.7\1\"q\n"
      " 4\1a\1\\N\0031\2\2z\3\1y\1 1.5\0011\0012020-01-02 10:00:00\n");
  CHECK(
      read("(i int, a array<string>, m map<string,int>, s struct<p:string,q:int>, d decimal(5,2), "
           "b boolean, dt date)") ==
      R"(1 ["a","b"] {"k":1,"j":null} {"p":"x","q":3} 1.56 true 2020-01-02; NULL NULL NULL NULL NULL NULL NULL; )"
      R"(2 [] {} {"p":"","q":null} NULL NULL NULL; NULL [null,""] NULL NULL NULL true 2020-01-02; )"
      R"(3 ["\"q"] NULL NULL NULL NULL NULL; NULL ["a"] {"":null,"z":null} {"p":"y","q":null} NULL NULL NULL)");
}

TEST_CASE_FIXTURE(WithTable, "parts, gzip, headers and partitions, without the hidden files") {
  fs::create_directory(location);
  const std::string declaration =
      R"((n int comment 'x', s string) partitioned by (dt date) row format delimited
      fields terminated by '\t' null defined as '-' stored as textfile tblproperties ("skip.header.line.count"="1"))";
  CHECK(read(declaration) == "");
  put("dt=2024-01-01/000000_0", "n\ts\r\n1\t\r\n");
  run({"gzip", put("dt=__HIVE_DEFAULT_PARTITION__/000001_0", "n\ts\n2\t-\n")});
  for (const char* hidden :
       {"_SUCCESS", "dt=2024-01-01/.000000_0.crc", "_temporary/0/part", ".hive-staging/x"})
    put(hidden, "9\t9\n9\t9\n");
  CHECK(sql("msck repair table t; from t") == "1  2024-01-01; 2 NULL NULL");
  put("stray", "n\ts\n");
  CHECK_FAILS(sql("from t"), "stray lies in no folder dt=");
  sql("drop table t");
  CHECK(fs::exists(location + "/stray"));
}

TEST_CASE_FIXTURE(WithTable, "a partition folder needs no PARTITIONED BY") {
  put("id=007/c=a%2Fb+NULL/part", "1\n");
  CHECK(read("(n int)") == "1 007 a/b+NULL");
  CHECK_FAILS(read("(id int, n int)"), "move it to PARTITIONED BY");
  CHECK(read("(n int) partitioned by (id int)") == "1 7 a/b+NULL");
}

// The answers are Hive 2.3.10's.
TEST_CASE_FIXTURE(WithTable, "odd fields and keys are read as Hive reads them") {
  put("part", ".\1x\0031\0021\0032\00201\0033\1YQ==\2b!\1ab  \n");
  CHECK(read("(n int, m map<int,int>, b array<binary>, c char(5))") == "NULL {1:2} [a,b!] ab");
}

TEST_CASE_FIXTURE(WithTable, "a Parquet table may have columns that no file has yet") {
  fs::create_directory(location);
  sql("copy (select 1 n, array(cast('é\\\\' as binary)) a) to '" + location +
      "/part' (format parquet)");
  CHECK(read("(n int, a array<string>, added string) stored as parquet") == R"(1 ["é\\"] NULL)");
  CHECK_FAILS(read("(other int) stored as parquet"), "none of the table's columns");
  sql("copy (select 9007199254740993 n) to '" + location + "/part' (format parquet)");
  sql("copy (select 1.5d n, 'x' added) to '" + location + "/part2' (format parquet)");
  CHECK(read("(n bigint, added string) stored as parquet") == "9007199254740993 NULL; 1 x");
}

TEST_CASE_FIXTURE(WithTable, "a failed LOAD changes nothing, in a transaction too") {
  sql("create table t(s string) partitioned by (p int); begin; insert into t values ('a', 1)");
  const auto load = [&](const std::string& text, const std::string& partition) {
    sql("load data local inpath '" + put("part", text) + "' overwrite into table t " + partition);
  };
  CHECK_FAILS(load("\xFF\n", "partition (p=1)"), "utf-8");
  CHECK_FAILS(load("b\n", "partition (p='one')"), "'one' does not fit p");
  CHECK_FAILS(load("b\n", ""), "give p a value in PARTITION");
  CHECK(sql("commit; from t") == "a 1");
  sql("create unique index one_each on t(s); begin");
  CHECK_FAILS(load("b\nb\n", "partition (p=1)"), "uplicate key");
  CHECK_FAILS(sql("commit"), "can only be rolled back");
  CHECK(sql("rollback; from t") == "a 1");
}

TEST_CASE_FIXTURE(WithTable, "what SHOW CREATE TABLE prints is accepted") {
  put("part", "1,a|b\n");
  CHECK(read(R"((`n` int, `a` array<string>) CLUSTERED BY (n) INTO 2 BUCKETS
      ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
      WITH SERDEPROPERTIES ('colelction.delim'='|', 'field.delim'=',', 'serialization.format'=',')
      STORED AS INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat' OUTPUTFORMAT 'x')") ==
        R"(1 ["a","b"])");
}

TEST_CASE_FIXTURE(WithTable, "COPY writes Parquet, which a table reads by column name") {
  sql("copy (select sum(9007199254740993) n, array('a') A, 'x' dt) to '" + location +
      "' (format parquet, partition_by dt)");
  CHECK(read("(a array<string>, n bigint) partitioned by (dt string) stored as parquet") ==
        R"(["a"] 9007199254740993 x)");
  CHECK_FAILS(read("(n bigint)"), "declare the table STORED AS PARQUET");
}

TEST_CASE_FIXTURE(WithTable, "what cannot be read rightly is refused by name") {
  put("part", "1,a\n");
  CHECK_FAILS(read("(n int, s string)"), "FIELDS TERMINATED BY");
  CHECK_FAILS(read("(n int) stored as orc"), "ORC is not supported");
  CHECK_FAILS(read("(n int) row format serde 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"),
              "OpenCSVSerde is not");
  CHECK_FAILS(read("(n int) row format delimited fields terminated by ',' escaped by '\\\\'"),
              "ESCAPED BY");
  CHECK_FAILS(read("(n int) tblproperties ('skip.footer.line.count'='1')"),
              "skip.footer.line.count");
  put("part", "ORC\x11\x01");
  CHECK_FAILS(read("(n int)"), "is ORC");
  put("part", "a\r\nb\rc\n");
  CHECK_FAILS(read("(s string)"), "mixes its line ends");
  CHECK_FAILS(sql("create external table u(n int) location 'hdfs://nn/t'"), "must be local");
  CHECK_FAILS(sql("create external table u(n int) location '/none'"),
              "there is no file or folder /none");
}

TEST_CASE_FIXTURE(WithTable,
                  "LOAD DATA fills a table in its declared format, in a later session too") {
  const auto in_new_session = [&](const std::string& script) {
    shell::Engine own(host, folder / "data.db");
    Collector collector;
    for (const std::string_view statement : loader::split_script(script).statements)
      own.run(statement, collector);
    return collector.text;
  };
  in_new_session(
      "create table t(n int, a array<int>) partitioned by (p string) row format delimited fields "
      "terminated by ',' "
      "collection items terminated by '|'; create table plain(n int, s string);"
      "create external table e(s string) location '" +
      put("1", "1,2|3\n") + "'");
  const auto load = [&](const std::string& file, const std::string& rest) {
    return "load data local inpath '" + file + "' " + rest + ";";
  };
  CHECK(in_new_session(load(location + "/1", "into table t partition (p='a')") +
                       load(location + "/1", "into table t partition (p='b')") +
                       load(put("2", "4,5\n"), "overwrite into table t partition (p='b')") +
                       "from t; from e; drop table e") == "1 [2,3] a; 4 [5] b; 1,2|3");
  CHECK(in_new_session(load(put("3", "1\1x\n"), "into table plain") + "from plain") == "1 x");
  CHECK_FAILS(in_new_session(load(put("4", "2\1\xFF\n"), "overwrite into table plain")), "utf-8");
  CHECK(in_new_session("from plain") == "1 x");
}

}  // namespace udfkit::suite
