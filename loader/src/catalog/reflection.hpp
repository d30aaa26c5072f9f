// reflect(class, method, arguments...) calls the scalar class `class.method`, and gives text.
#pragma once

#include "udfkit/loader/function.hpp"

namespace udfkit::loader {

const ClassInfo& reflection_info();

std::shared_ptr<const BoundFunction> bind_reflection(const Function& reflect,
                                                     std::span<const Argument> arguments,
                                                     BindOptions options);

}  // namespace udfkit::loader
