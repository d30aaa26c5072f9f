// Hive's rules for implicit conversions and for choosing among overloads.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "udfkit/loader/function.hpp"

namespace udfkit::loader {

std::vector<Type> types_of(std::span<const Argument> arguments);

// The index of the signature to call. The Error for no match, or for a tie, lists the choices.
std::size_t choose_signature(const std::vector<Signature>& signatures,
                             std::span<const Type> arguments);

// For a conversion that a generic function asks for. It may also have a boolean as text.
void require_conversion(std::size_t argument, const Type& given, const Type& wanted);

}  // namespace udfkit::loader
