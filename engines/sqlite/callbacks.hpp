// What SQLite calls for each kind of function. Its user data is a Registration.
#pragma once

#include "cells.hpp"

namespace udfkit::sqlite {

void call_scalar(sqlite3_context* context, int count, sqlite3_value** values);

void add_to_group(sqlite3_context* context, int count, sqlite3_value** values);
void remove_from_group(sqlite3_context* context, int count, sqlite3_value** values);
void answer_for_group(sqlite3_context* context);
void finish_group(sqlite3_context* context);

const sqlite3_module& table_module();

}  // namespace udfkit::sqlite
