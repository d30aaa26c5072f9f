#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "udfkit/sdk/codec.hpp"
#include "udfkit/sdk/order.hpp"

namespace udfkit {

// A decimal of any precision and scale, which is what a template's T is for one. An engine keeps a
// state inside its own tables only if it needs no more than this alignment.
struct [[gnu::packed, gnu::aligned(8)]] AnyDecimal {
  Int128 unscaled = 0;  // The value times 10^scale.
  std::int64_t scale = 0;

  bool operator==(const AnyDecimal& other) const {
    return scale == other.scale ? unscaled == other.unscaled
                                : std::is_eq(compare_scaled(*this, other));
  }
  bool operator<(const AnyDecimal& other) const {
    return scale == other.scale ? unscaled < other.unscaled
                                : std::is_lt(compare_scaled(*this, other));
  }
  std::weak_ordering operator<=>(const AnyDecimal& other) const {
    if (scale != other.scale) return compare_scaled(*this, other);
    return Int128{unscaled} <=> Int128{other.unscaled};
  }

 private:
  [[gnu::noinline]] static std::weak_ordering compare_scaled(AnyDecimal left, AnyDecimal right) {
    return detail::ExactNumber(left.unscaled, static_cast<int>(left.scale))
        .compare({right.unscaled, static_cast<int>(right.scale)});
  }
};

namespace detail {

template <>
struct IsDynamic<AnyDecimal> : std::true_type {};

template <>
struct Codec<AnyDecimal> {
  static constexpr void spell(auto& out) { Codec<Int128>::spell(out); }
  static bool matches(const UdfkitType& type) { return Codec<Int128>::matches(type); }

  class Reader {
   public:
    explicit Reader(Input input) : numbers_(input), scale_(input.type->scale) {}
    AnyDecimal operator[](std::int64_t row) const { return {numbers_[row], scale_}; }

   private:
    Codec<Int128>::Reader numbers_;
    std::int64_t scale_;
  };

  [[gnu::always_inline]] static void write(UdfkitColumn& column, std::int64_t row,
                                           AnyDecimal value) {
    if (value.scale != column.type->scale && value.unscaled != 0) [[unlikely]] {
      refuse([scale = value.scale, type = column.type] {
        return "wrote a decimal of scale " + digits(static_cast<std::size_t>(scale)) + " as " +
               type->spelling;
      });
    }
    Codec<Int128>::write(column, row, value.unscaled);
  }
};

}  // namespace detail
}  // namespace udfkit
