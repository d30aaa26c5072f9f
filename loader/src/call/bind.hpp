// From a function and its arguments to a call site in this process.
#pragma once

#include "call/call_site.hpp"

namespace udfkit::loader {

// Such as "strip(string, int)".
std::string call_text_of(const Function& function, std::span<const Argument> arguments);

// Copies the constants, and converts them to the target types.
std::vector<BoundArgument> bind_arguments(std::span<const Argument> arguments,
                                          const std::vector<Type>& targets);

std::shared_ptr<const BoundFunction> bind_in_process(const Function& function,
                                                     std::span<const Argument> arguments,
                                                     const BindOptions& options);

}  // namespace udfkit::loader
