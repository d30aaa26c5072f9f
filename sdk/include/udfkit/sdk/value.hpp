// A value whose type is known only at run time, for generic functions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "udfkit/sdk/nested.hpp"
#include "udfkit/sdk/type.hpp"

namespace udfkit {

// Borrows its row until the function returns. As a parameter it sees NULL only if the function is
// declared with `.handles_null = true` or has a std::optional parameter.
class Value {
 public:
  Value(detail::Input input, std::int64_t row) : input_(input), row_(row) {}

  TypeView type() const { return TypeView(*input_.type); }
  bool is_null() const { return input_.is_null(row_); }

  // Fails the call if the value has another type. Array<Value> and Map<Value, Value> open a nested
  // value without naming what is inside.
  template <detail::SqlType T>
  T as() const {
    if (!detail::can_read<T>(*input_.type)) {
      detail::refuse([own = type()] {
        return "read a value of type " + own.spelling() + " as " + detail::spelling_of<T>();
      });
    }
    return detail::read_part<T>(input_, row_);
  }

  Value field(std::size_t index) const {
    type().field_name(index);
    if (is_null()) throw Error("read a field of a NULL struct");
    return {input_.child(index), row_};
  }

 private:
  friend struct detail::Codec<Value>;

  detail::Input input_;
  std::int64_t row_;
};

namespace detail {

template <>
struct IsDynamic<Value> : std::true_type {};
template <>
struct IsNullable<Value> : std::true_type {};

template <>
struct Codec<Value> {
  static constexpr void spell(auto& out) { out += "any"; }
  static bool matches(const UdfkitType&) { return true; }
  using Reader = ViewReader<Value>;

  static void write(UdfkitColumn& column, std::int64_t row, const Value& value) {
    copy(column, row, value.input_, value.row_);
  }

 private:
  template <class T>
  static void copy_as(UdfkitColumn& column, std::int64_t row, Input input, std::int64_t from) {
    Codec<T>::write(column, row, typename Codec<T>::Reader(input)[from]);
  }

  static void copy(UdfkitColumn& column, std::int64_t row, Input input, std::int64_t from) {
    if (input.is_null(from)) return write_null(column, row);
    const UdfkitType& type = *column.type;
    if (type.id != input.type->id || type.scale != input.type->scale ||
        type.child_count != input.type->child_count) [[unlikely]] {
      throw Error(std::string("wrote a value of type ") + input.type->spelling + " as " +
                  type.spelling);
    }
    switch (type.id) {
      case UDFKIT_TYPE_BOOLEAN: return copy_as<bool>(column, row, input, from);
      case UDFKIT_TYPE_TINYINT: return copy_as<std::int8_t>(column, row, input, from);
      case UDFKIT_TYPE_SMALLINT: return copy_as<std::int16_t>(column, row, input, from);
      case UDFKIT_TYPE_INT:
      case UDFKIT_TYPE_FLOAT:
      case UDFKIT_TYPE_DATE: return copy_as<std::int32_t>(column, row, input, from);
      case UDFKIT_TYPE_BIGINT:
      case UDFKIT_TYPE_DOUBLE:
      case UDFKIT_TYPE_TIMESTAMP: return copy_as<std::int64_t>(column, row, input, from);
      case UDFKIT_TYPE_DECIMAL: return copy_as<Int128>(column, row, input, from);
      case UDFKIT_TYPE_STRING:
      case UDFKIT_TYPE_BINARY: return copy_as<Binary>(column, row, input, from);
      case UDFKIT_TYPE_STRUCT: return copy_children(column, row, input, from);
      default:
        start_row(column, row);
        for (std::int64_t part = input.offset(from); part < input.offset(from + 1); ++part) {
          copy_children(column, append_child_row(column, row, type.id == UDFKIT_TYPE_MAP), input,
                        part);
        }
    }
  }

  static void copy_children(UdfkitColumn& column, std::int64_t row, Input input,
                            std::int64_t from) {
    for (std::size_t child = 0; child < static_cast<std::size_t>(column.type->child_count);
         ++child) {
      copy(*column.children[child], row, input.child(child), from);
    }
  }
};

}  // namespace detail
}  // namespace udfkit
