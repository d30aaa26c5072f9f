#include "shell/sql/tokens/missing_clauses.hpp"

#include <algorithm>
#include <span>

#include "shell/sql/tokens/spelling.hpp"

namespace udfkit::shell {
namespace {

struct Clause {
  std::string_view words;
  std::string_view remedy = {};
  std::string_view name = {};  // Where the words are not its name.
};

constexpr std::string_view no_partitions =
    "an external table finds its partition folders by itself, and in any other a partition is a "
    "column";
constexpr std::string_view leave_out = "leave it out";
constexpr std::string_view describe = "use DESCRIBE";
constexpr std::string_view explain = "use EXPLAIN";
constexpr std::string_view create_again = "drop it and create it again";

// By their first words.
constexpr Clause statements[] = {
    {"ABORT TRANSACTIONS"},
    {"ADD ARCHIVE", "use ADD FILE for each file"},
    {"ADD ARCHIVES", "use ADD FILE for each file"},
    {"ALTER DATABASE"},
    {"ALTER INDEX"},
    {"ALTER MATERIALIZED VIEW"},
    {"ALTER SCHEMA"},
    {"ANALYZE TABLE", leave_out},
    {"COMPILE", "build a plugin; see udfkit new"},
    {"CREATE MATERIALIZED VIEW", "use CREATE TABLE ... AS SELECT"},
    {"CREATE ROLE"},
    {"DELETE ARCHIVE"},
    {"DELETE ARCHIVES"},
    {"DESC DATABASE"},
    {"DESC EXTENDED", describe},
    {"DESC FORMATTED", describe},
    {"DESC PRETTY", describe},
    {"DESC SCHEMA"},
    {"DESCRIBE DATABASE"},
    {"DESCRIBE EXTENDED", describe},
    {"DESCRIBE FORMATTED", describe},
    {"DESCRIBE PRETTY", describe},
    {"DESCRIBE SCHEMA"},
    {"DFS", "use hadoop fs"},
    {"DROP MATERIALIZED VIEW"},
    {"DROP ROLE"},
    {"EXPLAIN AUTHORIZATION", explain},
    {"EXPLAIN DEPENDENCY", explain},
    {"EXPLAIN EXTENDED", explain},
    {"EXPLAIN FORMATTED", explain},
    {"EXPLAIN LOGICAL", explain},
    {"EXPLAIN REWRITE", explain},
    {"EXPLAIN VECTORIZATION", explain},
    {"EXPORT TABLE", "use COPY ... TO"},
    {"GRANT"},
    {"IMPORT EXTERNAL TABLE", "use CREATE EXTERNAL TABLE"},
    {"IMPORT FROM", "use CREATE EXTERNAL TABLE"},
    {"IMPORT TABLE", "use CREATE EXTERNAL TABLE"},
    {"LIST ARCHIVE"},
    {"LIST ARCHIVES"},
    {"LOCK DATABASE"},
    {"LOCK SCHEMA"},
    {"LOCK TABLE"},
    {"MSCK TABLE", no_partitions},
    {"REPL DUMP"},
    {"REPL LOAD"},
    {"REPL STATUS"},
    {"REVOKE"},
    {"SET AUTOCOMMIT", "use BEGIN and COMMIT"},
    {"SET ROLE"},
    {"SHOW COLUMNS", describe},
    {"SHOW COMPACTIONS"},
    {"SHOW CONF", "use SET key"},
    {"SHOW CREATE DATABASE"},
    {"SHOW CREATE SCHEMA"},
    {"SHOW CREATE TABLE", describe},
    {"SHOW CURRENT ROLES"},
    {"SHOW FORMATTED", {}, "SHOW FORMATTED INDEX"},
    {"SHOW GRANT"},
    {"SHOW INDEX"},
    {"SHOW INDEXES"},
    {"SHOW LOCKS"},
    {"SHOW PARTITIONS", "use SELECT DISTINCT on the partition columns"},
    {"SHOW PRINCIPALS"},
    {"SHOW ROLE GRANT"},
    {"SHOW ROLES"},
    {"SHOW TABLE EXTENDED", describe},
    {"SHOW TBLPROPERTIES", describe},
    {"SHOW TRANSACTIONS"},
    {"SHOW VIEWS", "use SHOW TABLES"},
    {"SOURCE", "use udfkit -i FILE"},
    {"UNLOCK DATABASE"},
    {"UNLOCK SCHEMA"},
    {"UNLOCK TABLE"},
    {"!", {}, "! for a command of the system"},
};

// By the words after ALTER TABLE name or ALTER VIEW name.
constexpr Clause alterations[] = {
    {"ADD COLUMNS", "use ADD COLUMN for each"},
    {"ADD CONSTRAINT"},
    {"ADD IF NOT EXISTS PARTITION", no_partitions, "ADD PARTITION"},
    {"ADD PARTITION", no_partitions},
    {"ARCHIVE"},
    {"AS", "use CREATE OR REPLACE VIEW"},
    {"CHANGE", "use RENAME COLUMN, or ALTER COLUMN ... TYPE"},
    {"CLUSTERED BY"},
    {"COMPACT"},
    {"CONCATENATE"},
    {"DISABLE"},
    {"DROP CONSTRAINT"},
    {"DROP IF EXISTS PARTITION", no_partitions, "DROP PARTITION"},
    {"DROP PARTITION", no_partitions},
    {"ENABLE"},
    {"EXCHANGE PARTITION", no_partitions},
    {"INTO", {}, "INTO n BUCKETS"},
    {"NOT CLUSTERED"},
    {"NOT SKEWED"},
    {"NOT SORTED"},
    {"NOT STORED AS DIRECTORIES"},
    {"PARTITION", no_partitions},
    {"RECOVER PARTITIONS", no_partitions},
    {"REPLACE COLUMNS", create_again},
    {"SET FILEFORMAT", create_again},
    {"SET LOCATION", create_again},
    {"SET SERDE", create_again},
    {"SET SERDEPROPERTIES", create_again},
    {"SET SKEWED LOCATION"},
    {"SET TBLPROPERTIES", create_again},
    {"SKEWED BY"},
    {"TOUCH"},
    {"UNARCHIVE"},
    {"UNSET TBLPROPERTIES", create_again},
    {"UPDATE STATISTICS"},
};

// Anywhere in a statement.
constexpr Clause clauses[] = {
    {"SORT BY", "use ORDER BY"},
    {"CLUSTER BY", "use ORDER BY"},
    {"DISTRIBUTE BY", "use PARTITION BY in a window, and elsewhere leave it out"},
    {"SELECT TRANSFORM (", "write a table function", "TRANSFORM"},
    {"INSERT OVERWRITE",
     "put the new rows into a table of their own, and then, between BEGIN and COMMIT, DELETE only "
     "the rows that they replace and INSERT them; COPY ... TO writes files"},
    {"WITH ROLLUP", "use GROUP BY ROLLUP (...)"},
    {"WITH CUBE", "use GROUP BY CUBE (...)"},
    {"UNIQUEJOIN", "use JOIN"},
    {"MINUS SELECT", "use EXCEPT", "MINUS"},
    {"MINUS ALL", "use EXCEPT ALL"},
    {"MINUS DISTINCT", "use EXCEPT"},
    {"PARTITION (", no_partitions, "PARTITION (...)"},
    {"PARTITIONED ON", leave_out},
    {"ROW FORMAT", "give the table a list of columns"},
    {"STORED AS", "give the table a list of columns; COPY ... TO writes files"},
    {"TBLPROPERTIES", "give the table a list of columns"},
    {"DISABLE NOVALIDATE", "leave the constraint out"},
    {"ISOLATION LEVEL", leave_out},
    {"YEAR TO MONTH", "add an interval of years and one of months", "INTERVAL ... YEAR TO MONTH"},
    {"DAY TO SECOND", "write INTERVAL '1 day 2:03:04'", "INTERVAL ... DAY TO SECOND"},
    {"NOOP ( ON", {}, "partitioned table function"},
    {"MATCHPATH ( ON", {}, "partitioned table function"},
};

using Kind = loader::Token::Kind;

[[noreturn]] void refuse(const loader::TokenCursor& cursor, std::string_view name,
                         std::string_view remedy = {}) {
  cursor.refuse(lacking(name, remedy));
}

void refuse_any(const loader::TokenCursor& cursor, std::span<const Clause> list,
                const std::string& prefix = "") {
  for (const Clause& clause : list) {
    if (cursor.sees(clause.words))
      refuse(cursor, prefix + std::string(clause.name.empty() ? clause.words : clause.name),
             clause.remedy);
  }
}

bool has_any(const loader::TokenCursor& cursor, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(cursor.tokens, [&](const loader::Token& token) {
    return std::ranges::any_of(words, [&](std::string_view word) { return token.is(word); });
  });
}

void skip_name(loader::TokenCursor& cursor) {
  if (!cursor.accept("if not exists")) cursor.accept("if exists");
  cursor.next += cursor.sees(".", 1) ? 3 : 1;
}

// What follows the name of the table or the index that a statement is about.
void refuse_after_name(loader::TokenCursor cursor) {
  if (cursor.accept("alter table") || cursor.accept("alter view")) {
    const std::string prefix = cursor.behind(1).is("view") ? "ALTER VIEW ... " : "ALTER TABLE ... ";
    skip_name(cursor);
    refuse_any(cursor, alterations, prefix);
  } else if (cursor.accept("drop table")) {
    skip_name(cursor);
    if (cursor.sees("purge")) refuse(cursor, "DROP ... PURGE", "leave PURGE out");
    if (cursor.sees("for")) refuse(cursor, "DROP ... FOR REPLICATION");
  } else if (cursor.accept("drop index")) {
    if (has_any(cursor, {"on"})) refuse(cursor, "DROP INDEX ... ON", "leave ON out");
  } else if (cursor.accept("create index")) {
    if (cursor.sees("on table", 1)) refuse(cursor, "CREATE INDEX ... ON TABLE", leave_out);
  } else if (cursor.accept("truncate table")) {
    skip_name(cursor);
    if (cursor.sees("columns")) refuse(cursor, "TRUNCATE ... COLUMNS", "use UPDATE");
  } else if (cursor.accept("show tables")) {
    refuse(cursor, "SHOW TABLES with IN or a pattern", "use SHOW TABLES, or SHOW ALL TABLES");
  } else if ((cursor.accept("describe") || cursor.accept("desc")) &&
             !has_any(cursor, {"select", "from"})) {
    skip_name(cursor);
    if (cursor.peek().is_name() && !cursor.sees("partition"))
      refuse(cursor, "DESCRIBE of one column", "describe the table");
  }
}

void refuse_in_query(const loader::TokenCursor& cursor) {
  const loader::Token& before = cursor.behind(1);
  if (cursor.sees("limit") && cursor.sees(",", 2))
    refuse(cursor, "LIMIT offset, count", "use LIMIT count OFFSET offset");
  if (cursor.sees("insert") && cursor.tokens[0].is("from"))
    refuse(cursor, "FROM ... INSERT", "write one INSERT ... SELECT for each table");
  if (cursor.sees("grouping sets") && !before.is("by") && !before.is(","))
    refuse(cursor, "GROUP BY columns GROUPING SETS", "leave out the columns before GROUPING SETS");
  if (cursor.sees("join") && !before.is("cross") &&
      !has_any(cursor, {"on", "using", "natural", "positional"}))
    refuse(cursor, "JOIN without ON", "use CROSS JOIN");
  if (cursor.sees("using") && cursor.peek(1).kind == Kind::String &&
      has_any(cursor, {"map", "reduce"}))
    refuse(cursor, "MAP or REDUCE ... USING", "write a table function");
  if (cursor.sees("comment") && cursor.peek(1).kind == Kind::String &&
      cursor.tokens[0].is("create"))
    refuse(cursor, "COMMENT on a view, or on a table without columns", leave_out);
  if ((before.kind == Kind::Number || before.kind == Kind::String) &&
      !has_any(cursor, {"interval"})) {
    for (const std::string unit : {"year", "month", "day", "hour", "minute", "second"}) {
      if (cursor.sees(unit) || cursor.sees(unit + "s"))
        refuse(cursor, "interval without INTERVAL", "write INTERVAL before the number");
    }
  }
}

// The short form (n ROWS) after a table's name has been spelled out before DuckDB sees it.
void refuse_sample(const loader::TokenCursor& cursor) {
  if (cursor.sees("tablesample ( bucket"))
    refuse(cursor, "TABLESAMPLE (BUCKET ...)", "use USING SAMPLE, which draws other rows");
  if (cursor.sees("tablesample (") && !cursor.sees("rows )", 3))
    refuse(cursor, "TABLESAMPLE by percent or size", "use USING SAMPLE, which draws other rows");
}

void refuse_virtual_column(const loader::TokenCursor& cursor) {
  if (cursor.sees("grouping__id")) refuse(cursor, "GROUPING__ID", "use grouping(column, ...)");
  for (const char* name : {"INPUT__FILE__NAME", "BLOCK__OFFSET__INSIDE__FILE", "ROW__ID"}) {
    if (cursor.sees(name)) refuse(cursor, name);
  }
}

// For the forms of CREATE that would otherwise get the error of the shell's own parsers.
void refuse_creation(loader::TokenCursor cursor) {
  if (!cursor.accept("create")) return;
  if (cursor.accept("database") || cursor.accept("schema")) {
    skip_name(cursor);
    if (cursor.sees("comment") || cursor.sees("location") || cursor.sees("with"))
      refuse(cursor, "CREATE DATABASE with COMMENT, LOCATION or DBPROPERTIES", leave_out);
    return;
  }
  cursor.accept("temporary");
  const bool is_external = cursor.accept("external");
  if (!cursor.accept("table")) return;
  skip_name(cursor);
  if (cursor.sees("like"))
    refuse(cursor, "CREATE TABLE LIKE", "use CREATE TABLE ... AS SELECT * FROM ... LIMIT 0");
  if (is_external && !cursor.sees("("))
    refuse(cursor, "CREATE EXTERNAL TABLE without columns", "list them");
}

}  // namespace

std::string lacking(std::string_view name, std::string_view remedy) {
  return "Hive's " + std::string(name) + " is not supported; " +
         (remedy.empty() ? "" : std::string(remedy) + ". Or ") +
         "run it in Hive, with your plugin in a jar from `udfkit jar` (see docs/in-hive.md)";
}

void refuse_missing_statement(std::string_view statement) {
  loader::TokenCursor cursor(statement);
  if (cursor.sees("set") && has_any(cursor, {"=", "."})) return;  // Any setting is accepted.
  refuse_any(cursor, statements);
  if (cursor.sees("reset") && cursor.tokens.size() == 1)
    refuse(cursor, "RESET without a name", "SET each setting again");
  refuse_creation(cursor);
  for (; !cursor.at_end(); cursor.take()) {
    refuse_sample(cursor);
    refuse_virtual_column(cursor);
  }
}

void refuse_missing_clauses(std::string_view statement) {
  loader::TokenCursor cursor(statement);
  refuse_after_name(cursor);
  for (; !cursor.at_end(); cursor.take()) {
    refuse_any(cursor, clauses);
    refuse_in_query(cursor);
  }
}

}  // namespace udfkit::shell
