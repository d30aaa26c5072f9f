// Writes numbers as java.text.DecimalFormat does in the US locale.
#pragma once

#include "decimal_digits.hpp"

namespace hive {

// A result is valid until the next.
class DecimalFormat {
 public:
  // Refuses a pattern that Java refuses, and one with a currency sign.
  explicit DecimalFormat(Text pattern);

  void set_fraction_digits(int count) { least_fraction_ = most_fraction_ = count; }

  Text format(Int128 unscaled, int scale);
  Text format(double value);

 private:
  struct Affixes {
    std::string before;
    std::string after;

    bool operator==(const Affixes&) const = default;
  };

  void take_digit_pattern(Text& pattern);
  const Affixes& start(bool is_negative);
  Text write(DecimalDigits& digits, bool is_negative);
  void write_plain(DecimalDigits& digits);
  void write_scientific(DecimalDigits& digits);

  Affixes positive_;
  Affixes negative_;
  int power_of_ten_ = 0;  // 2 for a percentage.
  int least_whole_ = 0;
  int most_whole_ = 0;  // Only with an exponent.
  int least_fraction_ = 0;
  int most_fraction_ = 0;
  int least_exponent_ = 0;  // 0 without an exponent.
  int group_size_ = 0;
  bool always_shows_point_ = false;
  std::string out_;
};

}  // namespace hive
