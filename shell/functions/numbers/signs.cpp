// negative, positive and pmod, which keep the type of their numbers.
#include <cmath>

#include "declare.hpp"

namespace hive {
namespace {

template <class T>
concept NumberOrDecimal = Number<T> || std::same_as<T, AnyDecimal>;

struct OfNumbers {
  static void convert(const Call& call) {
    for (const std::size_t argument : call.arguments_from(0)) {
      const TypeView type = call.type(argument);
      if (type.id() == TypeId::String) call.convert<double>(argument);
      if (!type.is_number() && type.id() != TypeId::Null) call.refuse_type(argument, "a number");
    }
  }
};

struct Negative : OfNumbers {
  template <NumberOrDecimal T>
  static T evaluate(T x) {
    if constexpr (std::integral<T>) {
      if (__builtin_sub_overflow(0, x, &x)) throw Error("the result overflows");
      return x;
    } else if constexpr (std::floating_point<T>) {
      return -x;
    } else {
      return {-x.unscaled, x.scale};
    }
  }
};

// Hive leaves even a string as it is.
struct Positive {
  template <class T>
  requires NumberOrDecimal<T> || std::same_as<T, Text>
  static T evaluate(T x) { return x; }
};

// std::fmod but for the sign of a zero, and several times as fast.
double exact_remainder(double a, double b) {
  const double quotient = a / b;
  if (!(std::abs(quotient) < 0x1p52) || std::isinf(b)) return std::fmod(a, b);
  const double rest = std::fma(-static_cast<double>(static_cast<std::int64_t>(quotient)), b, a);
  // The quotient may have been rounded up to a whole number.
  return rest != 0 && (rest < 0) != (a < 0) ? rest + std::copysign(b, a) : rest;
}

// Hive computes (a % b + b) % b. Each of these gives that with one division where it can.
template <std::integral T>
T positive_remainder(T a, T b) {
  if (b == -1) return 0;
  const auto rest = a % b;
  auto sum = rest;
  // Buckets that Hive has filled depend on how its sum wraps.
  if (__builtin_add_overflow(rest, b, &sum)) [[unlikely]]
    return static_cast<T>(sum % b);
  // The signs are tested first, since they seldom change and a remainder of 0 comes at random.
  if ((a ^ b) >= 0) return static_cast<T>(rest);
  return static_cast<T>(rest != 0 ? sum : rest);
}

template <std::floating_point T>
T positive_remainder(T a, T b) {
  const T sum = static_cast<T>(exact_remainder(a, b)) + b;
  if (std::abs(sum) < std::abs(b)) return sum;
  return std::abs(sum) < 2 * std::abs(b) ? std::copysign(sum - b, b) : std::fmod(sum, b);
}

struct PositiveModulo : OfNumbers {
  template <NumberOrDecimal T>
  static std::optional<T> evaluate(T a, T b) {
    if constexpr (Number<T>) {
      if (b == 0) return std::nullopt;
      return positive_remainder(a, b);
    } else {
      if (b.unscaled == 0) return std::nullopt;
      const Int128 rest = a.unscaled % b.unscaled;
      return T{rest != 0 && (rest ^ b.unscaled) < 0 ? rest + b.unscaled : rest, a.scale};
    }
  }
};

}  // namespace

HIVE_FUNCTION("negative", Negative, "(x) - -x", "(2)", "-2");
HIVE_FUNCTION("positive", Positive, "(x) - x", "(2)", "2");
HIVE_FUNCTION("pmod", PositiveModulo,
              "(a, b) - the remainder of a / b that has the sign of b; NULL if b is 0", "(-7, 3)",
              "2");

}  // namespace hive
