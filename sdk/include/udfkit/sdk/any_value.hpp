// The hash and the text of every type that a template's T can be, and of what owns one.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "udfkit/sdk/any_decimal.hpp"
#include "udfkit/sdk/owned.hpp"
#include "udfkit/sql_text/columns.hpp"

namespace udfkit {
namespace detail {

template <class T, class... Choices>
concept OneOf = (std::same_as<T, Choices> || ...);

template <class T>
concept AnyFloat = OneOf<T, float, double, Ordered<float>, Ordered<double>>;

template <int Precision, int Scale>
int scale_of(Decimal<Precision, Scale>) {
  return Scale;
}
inline int scale_of(AnyDecimal number) { return static_cast<int>(number.scale); }

template <class T>
concept SomeDecimal = requires(T number) {
  number.unscaled;
  detail::scale_of(number);
};

template <class T>
concept HashedHere = std::derived_from<T, Value> || SomeDecimal<T> ||
    OneOf<T, Ordered<float>, Ordered<double>, Binary, OwnedBinary, OwnedString, Date, Timestamp,
          Instant>;

template <class T>
std::uint64_t hash_whole(T number) {
  return hash_integer(static_cast<std::uint64_t>(static_cast<std::int64_t>(number)));
}

}  // namespace detail

// Equal values have one hash, in whatever C++ type they come. It is the same on every machine and
// in every release, so it may be stored.
template <class T>
std::uint64_t hash_of(const T& value) {
  using namespace detail;
  if constexpr (IsOptional<T>::value) {
    return value ? udfkit::hash_of(*value) : hash_of_null;
  } else if constexpr (std::derived_from<T, Value>) {
    return hash_cell(cell_of(value));
  } else if constexpr (std::integral<T>) {
    return hash_whole(value);
  } else if constexpr (AnyFloat<T>) {
    return hash_double(value);
  } else if constexpr (SomeDecimal<T>) {
    return hash_decimal(value.unscaled, scale_of(value));
  } else if constexpr (std::same_as<T, Date>) {
    return hash_whole(value.days);
  } else if constexpr (OneOf<T, Timestamp, Instant>) {
    return hash_whole(value.microseconds);
  } else if constexpr (OneOf<T, Binary, OwnedBinary>) {
    return hash_bytes(value.bytes);
  } else {
    return hash_bytes(value);
  }
}

// As cast(value as string) gives it. NULL is "NULL", and a nested value is as the shell prints it.
template <class T>
void append_text(std::string& out, const T& value) {
  using namespace detail;
  if constexpr (IsOptional<T>::value) {
    if (value) return udfkit::append_text(out, *value);
    out += "NULL";
  } else if constexpr (std::derived_from<T, Value>) {
    sql_text::append_text(out, cell_of(value).input, cell_of(value).row);
  } else if constexpr (std::same_as<T, bool>) {
    out += value ? "true" : "false";
  } else if constexpr (std::signed_integral<T>) {
    sql_text::append_integer(out, std::int64_t{value});
  } else if constexpr (std::integral<T>) {
    sql_text::append_integer(out, Int128{value});
  } else if constexpr (AnyFloat<T>) {
    sql_text::append_float(out, +value);
  } else if constexpr (SomeDecimal<T>) {
    const ExactNumber number(value.unscaled, scale_of(value));
    sql_text::append_decimal(out, number.unscaled, number.scale);
  } else if constexpr (std::same_as<T, Date>) {
    sql_text::append_date(out, value.days);
  } else if constexpr (std::same_as<T, Timestamp>) {
    sql_text::append_timestamp(out, value.microseconds);
  } else if constexpr (std::same_as<T, Instant>) {
    sql_text::append_instant(out, value.microseconds);
  } else if constexpr (OneOf<T, Binary, OwnedBinary>) {
    out += value.bytes;
  } else {
    out += std::string_view(value);
  }
}

template <class T>
std::string text_of(const T& value) {
  std::string text;
  udfkit::append_text(text, value);
  return text;
}

// In double quotes, with JSON's escapes.
using sql_text::append_json_string;

}  // namespace udfkit

// By a concept, so that a plugin may still give one of these types a hash of its own.
template <udfkit::detail::HashedHere T>
struct std::hash<T> {
  std::size_t operator()(const T& value) const { return udfkit::hash_of(value); }
};
