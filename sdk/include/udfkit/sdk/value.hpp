// A value whose type is known only at run time, for generic functions.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>

#include "udfkit/sdk/nested.hpp"
#include "udfkit/sdk/order.hpp"
#include "udfkit/sdk/structs.hpp"
#include "udfkit/sdk/type.hpp"

namespace udfkit {

class Value;

namespace detail {

inline Cell cell_of(const Value& value);

// The input behind a Value that was made without one.
inline Input untyped_null() {
  static constexpr UdfkitType type{sizeof type, UDFKIT_TYPE_NULL, 0,       0,
                                   0,           nullptr,          nullptr, "void"};
  static const void* buffers[3] = {};
  static constexpr ArrowArray array{1, 1, 0, 0, 0, buffers, nullptr, nullptr, nullptr, nullptr};
  return {&array, &type};
}

}  // namespace detail

// Borrows its row until the function returns. As a parameter it sees NULL only if the function is
// declared with `.handles_null = true` or has a std::optional parameter.
//
// Values compare as GROUP BY and ORDER BY do: NULL equals NULL and comes first, and NaN equals NaN
// and comes last. Numbers of any types compare with each other. Other mixed types fail the call.
class Value {
 public:
  // An untyped NULL.
  Value() : cell_{detail::untyped_null(), 0} {}
  Value(detail::Input input, std::int64_t row) : cell_{input, row} {}
  // For a row that is known to hold a whole number.
  template <detail::SqlInteger Whole>
  Value(detail::Input input, std::int64_t row, Whole number)
      : cell_{input, row}, whole_size_(sizeof number), whole_(number) {}

  TypeView type() const { return TypeView(*cell_.input.type); }
  bool is_null() const { return whole_size_ == 0 && cell_.is_null(); }

  // Fails the call if the value has another type. Array<Value> and Map<Value, Value> open a nested
  // value without naming what is inside.
  template <detail::SqlType T>
  T as() const {
    if (!detail::can_read<T>(*cell_.input.type)) {
      detail::refuse([own = type()] {
        return "read a value of type " + own.spelling() + " as " + detail::spelling_of<T>();
      });
    }
    return detail::read_part<T>(cell_.input, cell_.row);
  }

  Value field(std::size_t index) const {
    type().field_name(index);
    if (is_null()) throw Error("read a field of a NULL struct");
    return {cell_.input.child(index), cell_.row};
  }

  friend bool operator==(const Value& left, const Value& right) {
    if (are_whole(left, right)) return left.whole_ == right.whole_;
    return sign_of(left.cell_, right.cell_) == 0;
  }
  friend bool operator<(const Value& left, const Value& right) {
    if (are_whole(left, right)) return left.whole_ < right.whole_;
    return sign_of(left.cell_, right.cell_) < 0;
  }
  friend std::weak_ordering operator<=>(const Value& left, const Value& right) {
    if (are_whole(left, right)) return left.whole_ <=> right.whole_;
    return sign_of(left.cell_, right.cell_) <=> 0;
  }

 private:
  friend detail::Cell detail::cell_of(const Value& value);
  friend struct detail::Codec<Value>;

  [[gnu::always_inline]] static bool are_whole(const Value& left, const Value& right) {
    return left.whole_size_ != 0 && right.whole_size_ != 0;
  }

  [[gnu::always_inline]] static int sign_of(const detail::Cell& left, const detail::Cell& right) {
    return detail::compare_rows(left.input.array, left.input.type,
                                2 * left.row + left.input.has_views, right.input.array,
                                right.input.type, 2 * right.row + right.input.has_views);
  }

  detail::Cell cell_;
  // In a loop that is compiled for an int or a bigint, the compiler knows the size, and drops the
  // cell.
  std::size_t whole_size_ = 0;
  std::int64_t whole_ = 0;
};

// What a template's T is for a nested type. It is never NULL, like any other T.
class PresentValue : public Value {
 public:
  using Value::Value;
  PresentValue() = default;
  PresentValue(const Value& value) : Value(value) {}
};

namespace detail {

inline Cell cell_of(const Value& value) { return value.cell_; }

template <>
struct IsDynamic<Value> : std::true_type {};
template <>
struct IsDynamic<PresentValue> : std::true_type {};
template <>
struct IsNullable<Value> : std::true_type {};

template <>
struct Codec<Value> {
  static constexpr void spell(auto& out) { out += "any"; }
  static bool matches(const UdfkitType&) { return true; }
  using Reader = ViewReader<Value>;

  static bool is_known_whole(const Value& value) { return value.whole_size_ != 0; }

  [[gnu::always_inline]] static void write(UdfkitColumn& column, std::int64_t row,
                                           const Value& value) {
    if (value.whole_size_ == sizeof(int))
      return write_whole(column, row, static_cast<int>(value.whole_));
    if (value.whole_size_ != 0) return write_whole(column, row, value.whole_);
    const auto [input, from] = cell_of(value);
    if (column.type->id == input.type->id && !input.is_null(from)) [[likely]] {
      switch (input.type->id) {
        case UDFKIT_TYPE_INT: return Codec<int>::write(column, row, input.value<int>(from));
        case UDFKIT_TYPE_BIGINT:
        case UDFKIT_TYPE_DOUBLE:
          return Codec<std::int64_t>::write(column, row, input.value<std::int64_t>(from));
        case UDFKIT_TYPE_STRING:
          return Codec<std::string_view>::write(column, row, input.bytes(from));
        case UDFKIT_TYPE_DECIMAL:
          if (column.type->scale != input.type->scale) break;
          return Codec<Int128>::write(column, row, input.value<Int128>(from));
        default: break;
      }
    }
    copy_rows(column, row, input, from, 1);
  }

 private:
  template <class Whole>
  [[gnu::always_inline]] static void write_whole(UdfkitColumn& column, std::int64_t row,
                                                 Whole number) {
    require_writable<Whole>(column);
    Codec<Whole>::write(column, row, number);
  }
};

template <>
struct Codec<PresentValue> : Codec<Value> {
  using Reader = ViewReader<PresentValue>;
};

}  // namespace detail
}  // namespace udfkit
