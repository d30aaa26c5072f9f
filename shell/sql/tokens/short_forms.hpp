// Hive's spellings that have a longer or a plainer equal, which DuckDB can parse.
#pragma once

#include <functional>

#include "udfkit/loader/tokens.hpp"

namespace udfkit::shell {

// Changes the cursor's tokens. Each new one has the place of what it stands for.
//   int(x)                              CAST(x AS int), unless the user has a function of that name
//   floor(x TO DAY)                     floor_day(x)
//   current_timestamp()                 current_timestamp
//   t TABLESAMPLE (n ROWS)              (FROM t LIMIT n) t
//   SELECT x value                      SELECT x AS value
//   ... STORED AS TEXTFILE AS SELECT    ... AS SELECT
void spell_out_short_forms(loader::TokenCursor& cursor,
                           const std::function<bool(const std::string&)>& is_users_function);

}  // namespace udfkit::shell
