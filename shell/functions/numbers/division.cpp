// Of decimals and integers. The result's scale depends on how many digits the operands can have.
#include "number_text.hpp"

namespace hive {
namespace {

class Divide {
 public:
  Type initialize(const Call& call) {
    const Places dividend = places_of(call, 0);
    const Places divisor = places_of(call, 1);
    const int whole = dividend.precision - dividend.scale + divisor.scale;
    const int scale = std::max(6, std::min(dividend.scale + divisor.precision + 1, 38 - whole));
    shift_ = scale - call.type(0).scale() + call.type(1).scale();
    short_limit_ = shift_ >= 0 ? INT64_MAX / power_of_ten(shift_) : 0;
    return Type::decimal(std::min(whole + scale, 38), scale);
  }

  std::optional<Int128> evaluate(Value dividend, Value divisor) const {
    const Int128 by = unscaled(divisor);
    if (by == 0) return std::nullopt;
    const Int128 whole = unscaled(dividend);
    if (const auto quotient = divide_short(whole, by)) return *quotient;
    Int128 quotient = whole / by;
    Int128 rest = whole % by;
    // Long division, in steps as large as fit, to one digit past the last.
    for (int left = shift_ + 1, step = 0; left > 0; left -= step) {
      step = std::min(left, -INT64_MAX < rest && rest < INT64_MAX ? 18 : 1);
      if (__builtin_mul_overflow(rest, power_of_ten(step), &rest) ||
          __builtin_mul_overflow(quotient, power_of_ten(step), &quotient))
        throw Error("the quotient overflows");
      quotient += rest / by;
      rest %= by;
    }
    return drop_digits(quotient, std::max(1, -shift_), Rounding::HalfUp);
  }

 private:
  struct Places {
    int precision;
    int scale;
  };

  // Nothing unless 63 bits hold it all.
  std::optional<std::int64_t> divide_short(Int128 dividend, Int128 divisor) const {
    const Int128 by = divisor < 0 ? -divisor : divisor;
    const Int128 size = dividend < 0 ? -dividend : dividend;
    if (size >= short_limit_ || by > INT64_MAX) return std::nullopt;
    const auto unit = static_cast<std::uint64_t>(by);
    const auto quotient = static_cast<std::int64_t>(
        (static_cast<std::uint64_t>(size * power_of_ten(shift_)) + unit / 2) / unit);
    return (dividend < 0) != (divisor < 0) ? -quotient : quotient;
  }

  [[gnu::always_inline]] static Int128 unscaled(const Value& value) {
    if (value.type().id() == TypeId::Decimal) return value.as<Int128>();
    if (value.type().id() == TypeId::Int) return value.as<int>();
    return visit_type(value.type(), [&]<class T>(std::type_identity<T>) -> Int128 {
      if constexpr (std::is_integral_v<T> || std::is_same_v<T, Int128>) return value.as<T>();
      return 0;
    });
  }

  // A constant has only the digits that it needs.
  static Places places_of(const Call& call, std::size_t argument) {
    const TypeView type = call.type(argument);
    if (!type.is_integer()) call.require<Int128>(argument);
    if (!call.is_constant(argument) || call.constant(argument).is_null())
      return {type.precision(), type.scale()};
    Int128 value = unscaled(call.constant(argument));
    Places places{0, type.scale()};
    for (; places.scale > 0 && value % 10 == 0; value /= 10) --places.scale;
    for (; value != 0; value /= 10) ++places.precision;
    return {std::max({places.precision, places.scale, 1}), places.scale};
  }

  int shift_ = 0;
  Int128 short_limit_ = 0;
};

}  // namespace

HIVE_FUNCTION("hive_divide", Divide, "(a, b) - a / b for decimals, which the operator calls",
              "(1.0, 3)", "0.333333");

}  // namespace hive
