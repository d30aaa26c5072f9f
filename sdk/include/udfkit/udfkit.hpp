// All that a plugin written in C++20 needs:
//
//   struct Twice {
//     double evaluate(double x) const { return 2 * x; }
//   };
//   UDFKIT_FUNCTION(Twice, .name = "twice");
//   UDFKIT_PLUGIN("demo", "1.0");
//
// Each thread of a query gets its own object of the class, so its members need no lock.
#pragma once

#include "udfkit/sdk/any_value.hpp"
#include "udfkit/sdk/call.hpp"
#include "udfkit/sdk/containers.hpp"
#include "udfkit/sdk/declare.hpp"
#include "udfkit/sdk/generic.hpp"
#include "udfkit/sdk/hash_set.hpp"
#include "udfkit/sdk/nested.hpp"
#include "udfkit/sdk/owned.hpp"
#include "udfkit/sdk/packing.hpp"
#include "udfkit/sdk/structs.hpp"
#include "udfkit/sdk/value.hpp"
#include "udfkit/sdk/variants.hpp"
#include "udfkit/sdk/writers.hpp"
