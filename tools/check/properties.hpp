// What must hold for every function, whatever it computes.
#pragma once

#include "check/subject.hpp"

namespace udfkit::check {

struct Finding {
  std::string fault;
  Rows rows;  // The smallest input found that shows it.
};

// How far the checks got. A function may refuse any row, or make nothing of it.
enum class Reach { NoRowAccepted, NoEffect, Exercised };

// Nothing if all is well. It raises `reach` to what it achieved.
std::optional<Finding> examine(const Subject& given, unsigned seed, Reach& reach);

}  // namespace udfkit::check
