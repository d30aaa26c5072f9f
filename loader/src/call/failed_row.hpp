#pragma once

#include <span>

#include "call/call_site.hpp"

namespace udfkit::loader {

// Adds the arguments of the row that the error names, if it names one. Long ones are cut short.
Error with_failed_row(const Error& error, const UdfkitBatch& batch,
                      std::span<const BoundArgument> arguments, bool uses_views);

}  // namespace udfkit::loader
