// Points each operator that may meet text beside another type at the function in typed/ that
// converts as Hive does. Each says whether it changed anything.
#pragma once

#include "parsed/walker.hpp"

namespace udfkit::shell {

// For CASE, if and coalesce.
bool convert_in_choice(duck::ExpressionPointer& expression);

// For comparisons, BETWEEN, IN and arithmetic.
bool convert_in_operator(duck::ExpressionPointer& expression);

}  // namespace udfkit::shell
