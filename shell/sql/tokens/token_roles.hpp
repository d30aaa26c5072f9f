// What a token is in its statement, as far as its neighbours tell.
#pragma once

#include "udfkit/loader/tokens.hpp"

namespace udfkit::shell {

// To DuckDB.
bool is_reserved(const loader::Token& token);
bool is_unreserved_keyword(const loader::Token& token);

// Whether an operand may end, or start, with the token.
bool ends_value(const loader::Token& token);
bool starts_value(const loader::Token& token);

// For the token after a table.
bool starts_table_alias(const loader::Token& token);

// Of the next token. A type or an alias may also be a name and a parenthesis.
bool starts_expression(const loader::TokenCursor& cursor);
bool is_type_of_column(const loader::TokenCursor& cursor);

}  // namespace udfkit::shell
