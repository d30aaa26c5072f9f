// A number as decimal digits, which is how Java's formatters round and print it.
#pragma once

#include <string>

#include "declare.hpp"

namespace hive {

// The size of a number: 0.d1d2d3... times 10 to the power of point(). Zero has no digits, and no
// other number ends in a 0.
class DecimalDigits {
 public:
  DecimalDigits(Int128 unscaled, int scale);
  // The digits that Java prints for this finite number, which are mostly the shortest that read
  // back.
  explicit DecimalDigits(double value);
  // The same but quicker, for a number that will be rounded to so many digits after the point.
  static DecimalDigits for_rounding(double value, int fraction);

  int point() const { return point_; }
  int size() const { return size_; }
  bool is_zero() const { return size_ == 0; }
  // Any place before or after the digits is a 0.
  char at(int place) const { return 0 <= place && place < size_ ? digits_[first_ + place] : '0'; }

  // Each keeps `count` digits, which may be negative or more than there are.
  void round_half_up(int count) { cut(count, at(count) >= '5'); }
  void round_half_even(int count);

  // Writes the places from `first` up to `end`. With a group size, commas part them from the right.
  void append_to(std::string& out, int first, int end, int group_size = 0) const;

 private:
  void assign(Int128 unscaled, int scale);
  void cut(int count, bool goes_up);
  void drop_final_zeros();

  char digits_[40];
  int first_ = 0;
  int size_ = 0;
  int point_ = 0;
  double source_ = 0;  // If the digits are those of a double.
};

}  // namespace hive
