// What must hold for every function, whatever it computes.
#pragma once

#include "check/subject.hpp"

namespace udfkit::check {

struct Finding {
  std::string fault;
  Rows rows;  // The smallest input found that shows it.
};

// Nothing if all is well. A function may refuse any row with an error, so `has_worked` is set once
// it takes one that has no NULL.
std::optional<Finding> examine(const Subject& subject, unsigned seed, bool& has_worked);

}  // namespace udfkit::check
