#include "decimal_digits.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace hive {
namespace {

// Whether the double is below, at or above the short digits that stand for it.
std::strong_ordering compare_with_digits(double value, const DecimalDigits& digits) {
  // A double that differs from them does so long before this many digits.
  constexpr int enough = 60;
  char buffer[enough + 16];
  // This writes d.ddd.
  std::to_chars(buffer, std::end(buffer), value, std::chars_format::scientific, enough);
  for (int place = 0; place <= enough; ++place) {
    const char exact = buffer[place == 0 ? 0 : place + 1];
    if (exact != digits.at(place)) return exact <=> digits.at(place);
  }
  return std::strong_ordering::equal;
}

// Gives where they start. Zero has none.
char* write_digits_before(char* end, std::uint64_t number) {
  for (; number >= 10; number /= 100) {
    const auto pair = static_cast<unsigned>(number % 100);
    *--end = static_cast<char>('0' + pair % 10);
    *--end = static_cast<char>('0' + pair / 10);
  }
  if (number != 0) *--end = static_cast<char>('0' + number);
  return end;
}

bool fits_bigint(double size) {
  return size < 0x1p63 && static_cast<double>(static_cast<std::int64_t>(size)) == size;
}

}  // namespace

DecimalDigits::DecimalDigits(Int128 unscaled, int scale) { assign(unscaled, scale); }

void DecimalDigits::assign(Int128 unscaled, int scale) {
  // A division of 128 bits is slow, so there is at most one.
  constexpr int low_digits = 19;
  constexpr std::uint64_t low_limit = 10'000'000'000'000'000'000U;
  const Int128 size = unscaled < 0 ? -unscaled : unscaled;
  char* const end = std::end(digits_);
  const char* start = nullptr;
  if (size < low_limit) {
    start = write_digits_before(end, static_cast<std::uint64_t>(size));
  } else {
    std::fill(end - low_digits,
              write_digits_before(end, static_cast<std::uint64_t>(size % low_limit)), '0');
    start = write_digits_before(end - low_digits, static_cast<std::uint64_t>(size / low_limit));
  }
  first_ = static_cast<int>(start - digits_);
  size_ = static_cast<int>(end - start);
  point_ = size_ - scale;
  drop_final_zeros();
}

DecimalDigits DecimalDigits::for_rounding(double value, int fraction) {
  constexpr double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10};
  if (fraction >= std::ssize(powers)) return DecimalDigits(value);
  // At this size the product is off by less than 0.001. Away from a half, all rules round alike.
  const double scaled = std::abs(value) * powers[fraction];
  if (scaled >= 1e12) return DecimalDigits(value);
  const auto whole = static_cast<std::int64_t>(scaled);
  const double rest = scaled - static_cast<double>(whole);
  if (std::abs(rest - 0.5) < 0.001) return DecimalDigits(value);
  return {whole + (rest > 0.5 ? 1 : 0), fraction};
}

DecimalDigits::DecimalDigits(double value) : source_(std::abs(value)) {
  // Before version 19, Java gives such a number all its digits but the last one or two.
  if (fits_bigint(source_)) {
    assign(static_cast<std::int64_t>(source_), 0);
    round_half_up(point_ - (source_ >= 0x1p61 ? 2 : source_ >= 0x1p58 ? 1 : 0));
    return;
  }
  char buffer[32];
  const char* end =
      std::to_chars(buffer, std::end(buffer), source_, std::chars_format::scientific).ptr;
  const char* next = buffer;
  for (; *next != 'e'; ++next) {
    if (*next != '.') digits_[size_++] = *next;
  }
  const int sign = next[1] == '-' ? -1 : 1;
  for (next += 2; next != end; ++next) point_ = point_ * 10 + sign * (*next - '0');
  ++point_;
  drop_final_zeros();
}

void DecimalDigits::round_half_even(int count) {
  if (count != size_ - 1 || at(count) != '5') return round_half_up(count);
  if (source_ != 0) {
    // Java has two flaws here: a whole double always goes up, and a lone 5 below 0.001 goes down.
    if (fits_bigint(source_)) return cut(count, true);
    if (count == 0 && source_ < 0.001) return cut(count, false);
  }
  // Digits that end in a half may stand for a double that is a little more or less.
  const auto order =
      source_ == 0 ? std::strong_ordering::equal : compare_with_digits(source_, *this);
  cut(count, std::is_eq(order) ? at(count - 1) % 2 == 1 : std::is_gt(order));
}

void DecimalDigits::cut(int count, bool goes_up) {
  if (count >= size_) return;
  size_ = std::max(count, 0);
  if (!goes_up) return drop_final_zeros();
  while (size_ > 0 && digits_[first_ + size_ - 1] == '9') --size_;
  if (size_ > 0) {
    ++digits_[first_ + size_ - 1];
  } else {
    digits_[first_ + size_++] = '1';
    ++point_;
  }
}

void DecimalDigits::drop_final_zeros() {
  while (size_ > 0 && digits_[first_ + size_ - 1] == '0') --size_;
  if (size_ == 0) point_ = 0;
}

void DecimalDigits::append_to(std::string& out, int first, int end, int group_size) const {
  if (group_size == 0 && 0 <= first && end <= size_) {
    if (first < end) out.append(digits_ + first_ + first, static_cast<std::size_t>(end - first));
    return;
  }
  int left_in_group = group_size > 0 ? (end - first - 1) % group_size + 1 : end - first;
  for (int place = first; place < end; ++place) {
    if (left_in_group-- == 0) {
      out += ',';
      left_in_group = group_size - 1;
    }
    out += at(place);
  }
}

}  // namespace hive
