// What SQLite calls for each kind of function. Its user data is a Trampoline.
#pragma once

#include "cells.hpp"
#include "udfkit/loader/manifest.hpp"

namespace udfkit::sqlite {

void call_scalar(sqlite3_context* context, int count, sqlite3_value** values);

void add_to_group(sqlite3_context* context, int count, sqlite3_value** values);
void remove_from_group(sqlite3_context* context, int count, sqlite3_value** values);
void answer_for_group(sqlite3_context* context);
void finish_group(sqlite3_context* context);

const sqlite3_module& table_module();
// SQLite asks before it has any arguments. If they decide the columns, there is just `value`.
std::vector<std::string> column_names_of(const loader::ClassInfo& info);

}  // namespace udfkit::sqlite
