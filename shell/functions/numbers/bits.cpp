// Shifts, and digits in any base.
#include <charconv>
#include <limits>

#include "declare.hpp"

namespace hive {
namespace {

enum class ShiftKind { Left, Right, RightUnsigned };

// As in Java, only the low 5 or 6 bits of the count matter.
template <ShiftKind Kind, class Integer>
struct ShiftOf {
  using Unsigned = std::make_unsigned_t<Integer>;

  static Integer evaluate(Integer value, int count) {
    count &= std::numeric_limits<Unsigned>::digits - 1;
    if (Kind == ShiftKind::Left) return value << count;
    if (Kind == ShiftKind::Right) return value >> count;
    return static_cast<Integer>(static_cast<Unsigned>(value) >> count);
  }
};

// It goes through 64 bits, and reads up to the first character that is no digit.
struct ConvertBase {
  std::optional<Text> evaluate(Text number, int from, int to) {
    if (!is_base(from) || !is_base(std::abs(std::int64_t{to}))) return std::nullopt;
    if (number.empty()) throw ArgumentError(0, "must not be empty");
    const bool has_minus = number.starts_with('-');
    if (has_minus) number.remove_prefix(1);
    if (number.size() > 64) throw ArgumentError(0, "must have at most 64 digits");
    return written(read(number, static_cast<unsigned>(from)), has_minus, to);
  }

  // Too large a number is the largest, but Hive overlooks an overflow from 2^63 or more.
  static std::uint64_t read(Text digits, unsigned base) {
    std::uint64_t value = 0;
    for (const char c : digits) {
      const unsigned digit = '0' <= c && c <= '9' ? static_cast<unsigned>(c - '0')
                             : 'a' <= (c | 0x20)  ? static_cast<unsigned>((c | 0x20) - 'a' + 10)
                                                  : base;
      if (digit >= base) break;
      const Int128 next = Int128{value} * base + digit;
      if (next > UINT64_MAX && value <= INT64_MAX) return UINT64_MAX;
      value = static_cast<std::uint64_t>(next);
    }
    return value;
  }

  Text written(std::uint64_t value, bool has_minus, int to) {
    const bool has_top_bit = value > INT64_MAX;
    if (to > 0) {
      if (has_minus) value = has_top_bit ? UINT64_MAX : -value;
      has_minus = false;
    } else if (has_top_bit) {
      value = -value;
      has_minus = true;
    }
    if (hive_divides_wrongly(static_cast<std::int64_t>(value), std::abs(to)))
      throw Error("Hive gives wrong digits for this number of 64 bits in base " +
                  std::to_string(to));
    char* const first = sign_and_digits + 1;
    char* const end = std::to_chars(first, std::end(sign_and_digits), value, std::abs(to)).ptr;
    std::transform(first, end, first, [](char c) { return c >= 'a' ? c ^ 0x20 : c; });
    return {has_minus ? sign_and_digits : first, end};
  }

  // It divides such a number as a negative one, and may round its correction the wrong way.
  static bool hive_divides_wrongly(std::int64_t bits, int base) {
    return bits < 0 && bits % base + 2 * (INT64_MAX % base) + 2 % base < 0;
  }

  static bool is_base(std::int64_t base) { return 2 <= base && base <= 36; }

  char sign_and_digits[65] = "-";
};

// An integer in base 10 need not become text first.
struct ConvertBaseOfInteger : ConvertBase {
  std::optional<Text> evaluate(std::int64_t number, int from, int to) {
    if (from == 10 && number >= 0 && is_base(to))
      return written(static_cast<std::uint64_t>(number), false, to);
    char digits[20];
    return ConvertBase::evaluate({digits, std::to_chars(digits, std::end(digits), number).ptr},
                                 from, to);
  }
};

using Conv = Overloads<ConvertBase, ConvertBaseOfInteger>;

template <ShiftKind Kind>
using Shift = Overloads<ShiftOf<Kind, int>, ShiftOf<Kind, std::int64_t>>;

}  // namespace

HIVE_FUNCTION("shiftleft", Shift<ShiftKind::Left>, "(n, count) - Java's n << count", "(1, 3)", "8");
HIVE_FUNCTION("shiftright", Shift<ShiftKind::Right>, "(n, count) - Java's n >> count", "(-8, 1)",
              "-4");
HIVE_FUNCTION("shiftrightunsigned", Shift<ShiftKind::RightUnsigned>,
              "(n, count) - Java's n >>> count", "(-8, 28)", "15");
HIVE_FUNCTION("conv", Conv,
              "(digits, from, to) - the number in another base; unsigned unless to is negative",
              "('ff', 16, 10)", "255");

}  // namespace hive
