// Comparing and summing as Hive does.
#pragma once

#include <cmath>
#include <udfkit/udfkit.hpp>

namespace udfkit::extras {

// NaN is above all other numbers, and equal to itself.
template <class T>
bool is_less(const T& left, const T& right) {
  if constexpr (std::is_floating_point_v<T>) {
    return left < right || (std::isnan(right) && !std::isnan(left));
  } else {
    return left < right;
  }
}

// Text beside a number compares as a double. Anything else compares in its common type.
inline Type convert_for_comparison(const Call& call, const std::vector<std::size_t>& arguments) {
  bool has_number = false;
  bool has_text = false;
  for (const std::size_t argument : arguments) {
    if (call.type(argument).is_nested()) call.refuse_type(argument, "a plain value");
    has_number = has_number || call.type(argument).is_number();
    has_text = has_text || call.type(argument).is<std::string_view>();
  }
  if (has_number && has_text) call.convert(arguments, Type::of<double>());
  return convert_to_common_type(call, arguments);
}

// An engine keeps a state inside its own tables only if it needs no more than this alignment.
struct [[gnu::packed, gnu::aligned(8)]] WideSum {
  void operator+=(Int128 term) {
    Int128 sum = 0;
    if (__builtin_add_overflow(value, term, &sum)) throw Error("the sum overflows");
    value = sum;
  }
  operator Int128() const { return value; }

  Int128 value = 0;
};

}  // namespace udfkit::extras
