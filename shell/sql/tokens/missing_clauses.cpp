#include "shell/sql/tokens/missing_clauses.hpp"

#include <algorithm>

#include "shell/sql/tokens/spelling.hpp"

namespace udfkit::shell {
namespace {

struct Clause {
  std::string_view words;
  std::string_view remedy;
  std::string_view name = {};  // Where the words are not its name.
};

constexpr std::string_view no_partitions =
    "an external table finds its partition folders by itself, and in any other a partition is a "
    "column";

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
    {"TABLESAMPLE ( BUCKET", "use USING SAMPLE", "TABLESAMPLE (BUCKET ...)"},
    {"SHOW PARTITIONS", "use SELECT DISTINCT on the partition columns"},
    {"SHOW CREATE TABLE", "use DESCRIBE"},
    {"SHOW COLUMNS", "use DESCRIBE"},
    {"SHOW TBLPROPERTIES", "use DESCRIBE"},
    {"DESCRIBE FORMATTED", "use DESCRIBE"},
    {"DESCRIBE EXTENDED", "use DESCRIBE"},
    {"DESC FORMATTED", "use DESCRIBE"},
    {"DESC EXTENDED", "use DESCRIBE"},
    {"EXPLAIN EXTENDED", "use EXPLAIN"},
    {"ANALYZE TABLE", "leave it out"},
    {"ADD ARCHIVE", "use ADD FILE for each file"},
    {"IMPORT TABLE", "use CREATE EXTERNAL TABLE"},
    {"EXPORT TABLE", "use COPY ... TO"},
    {"UNIQUEJOIN", "use JOIN"},
    {"ADD PARTITION", no_partitions},
    {"DROP PARTITION", no_partitions},
    {"PARTITION (", no_partitions, "PARTITION (...)"},
    {"ROW FORMAT", "it goes only with a list of columns"},
    {"STORED AS", "it goes only with a list of columns; COPY ... TO writes files"},
    {"TBLPROPERTIES", "it goes only with a list of columns"},
    {"DIV", "use cast(a / b as bigint)"},
};

}  // namespace

void refuse_missing_clauses(std::string_view statement) {
  for (loader::TokenCursor cursor(statement); !cursor.at_end(); cursor.take()) {
    const auto refuse = [&](std::string_view name, std::string_view remedy) {
      cursor.refuse("Hive's " + std::string(name) + " is not supported; " + std::string(remedy));
    };
    for (const Clause& clause : clauses) {
      if (cursor.sees(clause.words))
        refuse(clause.name.empty() ? clause.words : clause.name, clause.remedy);
    }
    if (cursor.sees("limit") && cursor.sees(",", 2))
      refuse("LIMIT offset, count", "use LIMIT count OFFSET offset");
    if (cursor.sees("insert") && cursor.tokens[0].is("from"))
      refuse("FROM ... INSERT", "write one INSERT ... SELECT for each table");
    if (cursor.sees("grouping sets") && !cursor.behind(1).is("by") && !cursor.behind(1).is(","))
      refuse("GROUP BY columns GROUPING SETS", "leave out the columns before GROUPING SETS");
    if (cursor.sees("join") && !cursor.behind(1).is("cross") &&
        std::ranges::none_of(cursor.tokens, [](const auto& token) {
          return token.is("on") || token.is("using") || token.is("natural") ||
                 token.is("positional");
        }))
      refuse("JOIN without ON", "use CROSS JOIN");
    if (cursor.sees("dfs") && cursor.next == 0) refuse("DFS", "run hadoop fs");
  }
}

}  // namespace udfkit::shell
