// SQL's order and a hash that agrees with it, for a row of an input of any type.
#pragma once

#include <algorithm>
#include <bit>
#include <compare>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "udfkit/sdk/column.hpp"
#include "udfkit/sdk/scalars.hpp"

namespace udfkit::detail {

// Users store sketches that are made from these hashes, so the numbers may never change.
constexpr std::uint64_t hash_integer(std::uint64_t bits) {
  bits += 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

inline constexpr std::uint64_t hash_of_null = 0x6A09E667F3BCC908;

constexpr std::uint64_t hash_pair(std::uint64_t first, std::uint64_t second) {
  return hash_integer(first * 0x9E3779B97F4A7C15 + second);
}

inline std::uint64_t hash_bytes(std::string_view bytes) {
  const auto word_at = [&]<class Word>(Word word, std::size_t start) -> std::uint64_t {
    std::memcpy(&word, bytes.data() + start, sizeof word);
    return word;
  };
  const std::size_t size = bytes.size();
  std::uint64_t hash = size;
  for (std::size_t start = 0; start + 8 < size; start += 8)
    hash = hash_pair(hash, word_at(std::uint64_t{}, start));
  // The last word may overlap the one before, which spares a loop over single bytes.
  if (size >= 8) return hash_pair(hash, word_at(std::uint64_t{}, size - 8));
  if (size >= 4)
    return hash_pair(hash, word_at(std::uint32_t{}, 0) << 32 | word_at(std::uint32_t{}, size - 4));
  if (size == 0) return hash_pair(hash, 0);
  const std::uint8_t byte{};
  const std::uint64_t three =
      word_at(byte, 0) << 16 | word_at(byte, size / 2) << 8 | word_at(byte, size - 1);
  return hash_pair(hash, three >> 8 * (3 - size));
}

inline bool is_bigint(double number) {
  return -0x1p63 <= number && number < 0x1p63 &&
         number == static_cast<double>(static_cast<std::int64_t>(number));
}

inline std::uint64_t hash_double(double number) {
  if (is_bigint(number))
    return hash_integer(static_cast<std::uint64_t>(static_cast<std::int64_t>(number)));
  return hash_pair(1, __builtin_isnan(number) ? 0 : std::bit_cast<std::uint64_t>(number));
}

// A whole number or a decimal.
struct ExactNumber {
  ExactNumber(Int128 digits, int decimals) : unscaled(digits), scale(decimals) {
    const auto drop_zeros = [this](auto number) {
      for (; scale > 0 && number % 10 == 0; --scale) number /= 10;
      unscaled = number;
    };
    // Dividing 128 bits is a slow call.
    if (fits_64_bits()) {
      drop_zeros(static_cast<std::int64_t>(digits));
    } else {
      drop_zeros(digits);
    }
  }

  bool fits_64_bits() const { return INT64_MIN <= unscaled && unscaled <= INT64_MAX; }
  bool is_bigint() const { return scale == 0 && fits_64_bits(); }

  double nearest_double() const {
    if (constexpr int most_in_64_bits = 18; fits_64_bits() && scale <= most_in_64_bits) {
      return static_cast<double>(static_cast<std::int64_t>(unscaled)) /
             static_cast<double>(static_cast<std::int64_t>(power_of_ten(scale)));
    }
    return static_cast<double>(unscaled) / static_cast<double>(power_of_ten(scale));
  }

  std::uint64_t hash() const {
    return is_bigint() ? hash_integer(static_cast<std::uint64_t>(unscaled))
                       : hash_double(nearest_double());
  }

  // Scaling a whole value up could overflow, so the two parts are compared in turn.
  std::weak_ordering compare(const ExactNumber& other) const {
    const Int128 unit = power_of_ten(scale);
    const Int128 other_unit = power_of_ten(other.scale);
    if (const auto order = unscaled / unit <=> other.unscaled / other_unit; std::is_neq(order))
      return order;
    return unscaled % unit * power_of_ten(other.scale - scale) <=>
           other.unscaled % other_unit * power_of_ten(scale - other.scale);
  }

  std::weak_ordering compare(double other) const {
    if (is_bigint() && detail::is_bigint(other)) return unscaled <=> static_cast<Int128>(other);
    if (is_bigint() && other == 0x1p63) return std::weak_ordering::less;
    return Ordered(nearest_double()) <=> Ordered(other);
  }

  Int128 unscaled;
  int scale;
};

// Where both numbers are exact as doubles, their quotient is the same without dropping zeros first.
inline std::uint64_t hash_decimal(Int128 unscaled, int scale) {
  constexpr std::int64_t exact = std::int64_t{1} << 53;
  if (unscaled <= -exact || unscaled >= exact || scale > 18)
    return ExactNumber(unscaled, scale).hash();
  return hash_double(static_cast<double>(static_cast<std::int64_t>(unscaled)) /
                     static_cast<double>(static_cast<std::int64_t>(power_of_ten(scale))));
}

struct Cell {
  Input input;
  std::int64_t row = 0;

  std::int32_t id() const { return input.type->id; }
  bool is_null() const { return input.is_null(row); }
  bool is_number() const { return UDFKIT_TYPE_TINYINT <= id() && id() <= UDFKIT_TYPE_DECIMAL; }
  bool is_floating() const { return id() == UDFKIT_TYPE_FLOAT || id() == UDFKIT_TYPE_DOUBLE; }

  double floating() const {
    return id() == UDFKIT_TYPE_FLOAT ? input.value<float>(row) : input.value<double>(row);
  }

  ExactNumber exact() const {
    if (id() == UDFKIT_TYPE_DECIMAL) return {input.value<Int128>(row), input.type->scale};
    return {input.integer(row), 0};
  }

  // The parts of a nested value: fields, elements, keys, or with `child` 1 a map's values.
  std::int64_t part_count() const {
    return id() == UDFKIT_TYPE_STRUCT ? input.type->child_count
                                      : input.offset(row + 1) - input.offset(row);
  }

  Cell part(std::int64_t index, std::size_t child = 0) const {
    if (id() == UDFKIT_TYPE_STRUCT) return {input.child(static_cast<std::size_t>(index)), row};
    return {input.child(child), input.offset(row) + index};
  }
};

inline std::weak_ordering compare_numbers(Cell left, Cell right) {
  if (left.is_floating() && right.is_floating())
    return Ordered(left.floating()) <=> Ordered(right.floating());
  if (left.is_floating()) return 0 <=> right.exact().compare(left.floating());
  if (right.is_floating()) return left.exact().compare(right.floating());
  if (left.id() != UDFKIT_TYPE_DECIMAL && right.id() != UDFKIT_TYPE_DECIMAL)
    return left.input.integer(left.row) <=> right.input.integer(right.row);
  if (left.id() == right.id() && left.input.type->scale == right.input.type->scale)
    return left.input.value<Int128>(left.row) <=> right.input.value<Int128>(right.row);
  return left.exact().compare(right.exact());
}

// Templates from here on, so that a plugin that compares no values does not compile them.
template <class AnyCell>
std::weak_ordering compare_cells(AnyCell left, AnyCell right);

// By their entries in the order of the keys, since the order in which they stand means nothing.
template <class AnyCell>
std::weak_ordering compare_maps(AnyCell left, AnyCell right) {
  const auto sorted_entries = [](AnyCell map) {
    std::vector<std::int64_t> entries;
    for (std::int64_t entry = 0; entry < map.part_count(); ++entry) entries.push_back(entry);
    const auto is_before = [&](std::int64_t one, std::int64_t other) {
      return std::is_lt(compare_cells(map.part(one), map.part(other)));
    };
    // A heap sort is far less code to compile than std::sort.
    std::make_heap(entries.begin(), entries.end(), is_before);
    std::sort_heap(entries.begin(), entries.end(), is_before);
    return entries;
  };
  const std::vector<std::int64_t> lefts = sorted_entries(left);
  const std::vector<std::int64_t> rights = sorted_entries(right);
  for (std::size_t index = 0; index < 2 * std::min(lefts.size(), rights.size()); ++index) {
    const auto order = compare_cells(left.part(lefts[index / 2], index % 2),
                                     right.part(rights[index / 2], index % 2));
    if (std::is_neq(order)) return order;
  }
  return lefts.size() <=> rights.size();
}

template <class AnyCell>
[[gnu::noinline]] std::weak_ordering compare_cells(AnyCell left, AnyCell right) {
  if (left.is_null() || right.is_null()) return right.is_null() <=> left.is_null();
  if (left.is_number() && right.is_number()) return compare_numbers(left, right);
  const UdfkitType& type = *left.input.type;
  if (type.id != right.id() || type.child_count != right.input.type->child_count) {
    throw Error(std::string("compared a value of type ") + type.spelling + " with one of type " +
                right.input.type->spelling);
  }
  if (has_bytes(type))
    return left.input.bytes(left.row).compare(right.input.bytes(right.row)) <=> 0;
  if (type.child_count == 0) return left.input.integer(left.row) <=> right.input.integer(right.row);
  if (type.id == UDFKIT_TYPE_MAP) return compare_maps(left, right);
  for (std::int64_t part = 0; part < std::min(left.part_count(), right.part_count()); ++part) {
    if (const auto order = compare_cells(left.part(part), right.part(part)); std::is_neq(order))
      return order;
  }
  return left.part_count() <=> right.part_count();
}

template <class AnyCell = Cell>
[[gnu::noinline]] int compare_other_rows(const ArrowArray* left_array, const UdfkitType* left_type,
                                         std::int64_t left_place, const ArrowArray* right_array,
                                         const UdfkitType* right_type, std::int64_t right_place) {
  const AnyCell left{{left_array, left_type, left_place & 1}, left_place >> 1};
  const AnyCell right{{right_array, right_type, right_place & 1}, right_place >> 1};
  if (left.id() == UDFKIT_TYPE_STRING && right.id() == left.id() && !left.is_null() &&
      !right.is_null())
    return left.input.bytes(left.row).compare(right.input.bytes(right.row));
  const std::weak_ordering order = compare_cells(left, right);
  return int{std::is_gt(order)} - int{std::is_lt(order)};
}

// Gives a sign. A place is twice the row, plus 1 for views, so that all arguments fit in registers.
// Inlining this would keep the functions that compare from being inlined, which costs more.
template <class AnyCell = Cell>
[[gnu::noinline]] int compare_rows(const ArrowArray* left_array, const UdfkitType* left_type,
                                   std::int64_t left_place, const ArrowArray* right_array,
                                   const UdfkitType* right_type, std::int64_t right_place) {
  const AnyCell left{{left_array, left_type}, left_place >> 1};
  const AnyCell right{{right_array, right_type}, right_place >> 1};
  const auto sign_as = [&]<class T>(T) {
    const T one = left.input.template value<T>(left.row);
    const T other = right.input.template value<T>(right.row);
    return int{one > other} - int{one < other};
  };
  if (left.id() == right.id() && !left.is_null() && !right.is_null()) [[likely]] {
    if (left.id() == UDFKIT_TYPE_INT || left.id() == UDFKIT_TYPE_DATE) return sign_as(int{});
    if (left.id() == UDFKIT_TYPE_BIGINT || left.id() == UDFKIT_TYPE_TIMESTAMP)
      return sign_as(std::int64_t{});
    if (left.id() == UDFKIT_TYPE_DECIMAL && left_type->scale == right_type->scale)
      return sign_as(Int128{});
  }
  return compare_other_rows(left_array, left_type, left_place, right_array, right_type,
                            right_place);
}

template <class AnyCell>
[[gnu::noinline]] std::uint64_t hash_cell(AnyCell cell) {
  if (cell.is_null()) return hash_of_null;
  if (has_bytes(*cell.input.type)) return hash_bytes(cell.input.bytes(cell.row));
  if (cell.is_floating()) return hash_double(cell.floating());
  if (cell.id() == UDFKIT_TYPE_DECIMAL)
    return hash_decimal(cell.input.template value<Int128>(cell.row), cell.input.type->scale);
  if (cell.input.type->child_count == 0)
    return hash_integer(static_cast<std::uint64_t>(cell.input.integer(cell.row)));
  std::uint64_t hash = 0;
  for (std::int64_t part = 0; part < cell.part_count(); ++part) {
    const std::uint64_t own = hash_cell(cell.part(part));
    hash = cell.id() == UDFKIT_TYPE_MAP ? hash + hash_pair(own, hash_cell(cell.part(part, 1)))
                                        : hash_pair(hash, own);
  }
  return hash_pair(hash, static_cast<std::uint64_t>(cell.part_count()));
}

}  // namespace udfkit::detail
