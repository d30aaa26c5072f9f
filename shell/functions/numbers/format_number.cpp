#include "decimal_format.hpp"
#include "last_compiled.hpp"

namespace hive {
namespace {

template <class T>
concept FormattedNumber =
    std::same_as<T, std::int64_t> || std::same_as<T, double> || std::same_as<T, AnyDecimal>;

template <class T>
concept DigitsOrPattern = std::same_as<T, int> || std::same_as<T, Text>;

class FormatNumber {
 public:
  static void convert(const Call& call) {
    if (call.type(0).id() == TypeId::Null) call.convert<double>(0);
    if (!call.type(0).is_number()) call.refuse_type(0, "a number");
    if (call.type(1).is_integer() || call.type(1).id() == TypeId::Null) call.convert<int>(1);
    if (!call.type(1).is<int>() && !call.type(1).is<Text>())
      call.refuse_type(1, "a number of digits or a pattern");
  }

  template <FormattedNumber T, DigitsOrPattern U>
  Text evaluate(T number, U how) {
    if constexpr (std::same_as<T, double>) {
      return format_for(how).format(number);
    } else if constexpr (std::same_as<T, AnyDecimal>) {
      return format_for(how).format(number.unscaled, static_cast<int>(number.scale));
    } else {
      return format_for(how).format(number, 0);
    }
  }

 private:
  DecimalFormat& format_for(Text pattern) { return by_pattern_.of(pattern); }

  DecimalFormat& format_for(int digits) {
    // Java writes no more than this for a double or a whole number.
    if (digits < 0 || digits > 340) throw ArgumentError(1, "must be from 0 to 340");
    by_digits_.set_fraction_digits(digits);
    return by_digits_;
  }

  LastCompiled<DecimalFormat> by_pattern_;
  DecimalFormat by_digits_{"#,##0"};
};

}  // namespace

HIVE_FUNCTION("format_number", FormatNumber,
              "(x, digits | pattern) - x with commas and that many digits after the point, or by a "
              "pattern of Java's DecimalFormat",
              "(1234567.891, 2)", "1,234,567.89");

}  // namespace hive
