#pragma once

#include <duckdb/planner/expression.hpp>

namespace udfkit::duck {

// Makes an argument fail where a cast to microseconds would cut one of its timestamps short.
duckdb::unique_ptr<duckdb::Expression> with_whole_microseconds(
    duckdb::unique_ptr<duckdb::Expression> argument, const std::string& function_name);

}  // namespace udfkit::duck
