// What a callback can find out about the statement that SQLite is running. SQLite does not say
// which one that is, so these look at all that are under way on the connection.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cells.hpp"
#include "udfkit/loader/manifest.hpp"

namespace udfkit::sqlite {

// Whether sqlite3_interrupt was called. Only for the thread that runs the statement.
bool is_interrupted(sqlite3* database);
// The same for any thread. Null before SQLite 3.41.
std::function<bool()> interrupt_check(sqlite3* database);

std::vector<sqlite3_stmt*> statements_under_way(sqlite3* database);
// False only if its program has no such call.
bool may_call(sqlite3_stmt* statement, const std::string& name, loader::FunctionKind kind);

// An Error unless the application's own SQL calls udfkit(...).
void require_direct_call(sqlite3* database);

// An Error where SQLite would split the rows of a stateful function among several instances.
void require_one_instance(sqlite3* database, const std::string& name);
// `checked` keeps the statements that have passed, so that a second call need not explain them.
void require_one_cursor(sqlite3* database, const std::string& name, const sqlite3_vtab* table,
                        std::vector<std::string>& checked);

// An Error if SQLite calls a function anew to compare it with this column of the table, or with a
// later one. Another result would make it drop rows.
void require_no_call_from(sqlite3* database, const std::string& name, const sqlite3_vtab* table,
                          int first_column);

}  // namespace udfkit::sqlite
