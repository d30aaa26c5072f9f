// A value whose type is known only at run time, for generic functions.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>

#include "udfkit/sdk/nested.hpp"
#include "udfkit/sdk/order.hpp"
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

  TypeView type() const { return TypeView(*cell_.input.type); }
  bool is_null() const { return cell_.is_null(); }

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

  [[gnu::always_inline]] friend bool operator==(const Value& left, const Value& right) {
    return compare<bool>(
        left.cell_, right.cell_, [](const auto& one, const auto& other) { return one == other; },
        [](std::weak_ordering order) { return std::is_eq(order); });
  }

  // g++ makes two branches of a <=> on numbers, and this is what sorting calls.
  [[gnu::always_inline]] friend bool operator<(const Value& left, const Value& right) {
    return compare<bool>(
        left.cell_, right.cell_, [](const auto& one, const auto& other) { return one < other; },
        [](std::weak_ordering order) { return std::is_lt(order); });
  }

  [[gnu::always_inline]] friend std::weak_ordering operator<=>(const Value& left,
                                                               const Value& right) {
    return compare<std::weak_ordering>(
        left.cell_, right.cell_, [](const auto& one, const auto& other) { return one <=> other; },
        [](std::weak_ordering order) { return order; });
  }

 private:
  friend detail::Cell detail::cell_of(const Value& value);

  // The commonest types are compared without a call.
  template <class Answer>
  [[gnu::always_inline]] static Answer compare(detail::Cell left, detail::Cell right, auto plain,
                                               auto from_order) {
    if (left.id() == right.id() && !left.is_null() && !right.is_null()) [[likely]] {
      if (left.id() == UDFKIT_TYPE_INT || left.id() == UDFKIT_TYPE_DATE)
        return plain(left.input.value<int>(left.row), right.input.value<int>(right.row));
      if (left.id() == UDFKIT_TYPE_BIGINT || left.id() == UDFKIT_TYPE_TIMESTAMP)
        return plain(left.input.value<std::int64_t>(left.row),
                     right.input.value<std::int64_t>(right.row));
      if (left.id() == UDFKIT_TYPE_STRING)
        return plain(Binary{left.input.bytes(left.row)}, Binary{right.input.bytes(right.row)});
    }
    return from_order(detail::compare_cells(left, right));
  }

  detail::Cell cell_;
};

// What a template's T is for a decimal or a nested type. It is never NULL, like any other T.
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

  [[gnu::always_inline]] static void write(UdfkitColumn& column, std::int64_t row,
                                           const Value& value) {
    const auto [input, from] = cell_of(value);
    if (column.type->id == input.type->id && !input.is_null(from)) [[likely]] {
      switch (input.type->id) {
        case UDFKIT_TYPE_INT: return Codec<int>::write(column, row, input.value<int>(from));
        case UDFKIT_TYPE_BIGINT:
        case UDFKIT_TYPE_DOUBLE:
          return Codec<std::int64_t>::write(column, row, input.value<std::int64_t>(from));
        case UDFKIT_TYPE_STRING:
          return Codec<std::string_view>::write(column, row, input.bytes(from));
        default: break;
      }
    }
    copy_rows(column, row, input, from, 1);
  }
};

template <>
struct Codec<PresentValue> : Codec<Value> {
  using Reader = ViewReader<PresentValue>;
};

}  // namespace detail
}  // namespace udfkit
