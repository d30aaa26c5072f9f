// Builds a column value by value, for an engine that works on rows. Used by one thread at a time.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "udfkit/loader/array_node.hpp"
#include "udfkit/loader/buffer.hpp"

namespace udfkit::loader {

struct JsonTree;

// A value that the column's type cannot hold is an Error; call `clear` after one.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(Type type);

  const Type& type() const { return type_; }
  std::int64_t size() const { return size_; }

  void add_null();
  void add_boolean(bool value);
  void add_integer(std::int64_t value);
  void add_real(double value);
  // `unscaled` is the number times 10 to the power of `scale`. It is rounded half away from zero.
  void add_decimal(Int128 unscaled, int scale);
  void add_date(std::int32_t days_since_1970);
  void add_timestamp(std::int64_t microseconds_since_1970);
  // Text must be UTF-8, and is read as format.hpp writes the type, a nested value as append_json
  // does. A binary takes the bytes.
  void add_text(std::string_view text);
  // From a column of the same type.
  void add(const ColumnView& column, std::int64_t row);

  // For a nested value, add its parts to the children, and then call end_nested. An array has one
  // child, a map has its keys and its values, and a struct takes one value for each field.
  ColumnBuilder& child(std::size_t index) { return *children_.at(index); }
  void end_nested();

  // Valid until the next change.
  const ArrowArray& finish();
  void clear();

 private:
  void start_row(bool is_valid);
  char* add_value_bytes(std::size_t count);
  template <class T>
  void add_fixed(T value);
  void require_type(TypeId id, std::string_view given) const;
  void add_bytes(std::string_view bytes);
  void end_list();
  void add_json(const JsonTree& json);
  [[noreturn]] void refuse(std::string_view value) const;

  Type type_;
  ArrayNode node_;
  std::vector<std::unique_ptr<ColumnBuilder>> children_;
  std::int64_t size_ = 0;
  std::vector<std::uint8_t> validity_;
  Buffer values_;
  std::size_t byte_count_ = 0;  // Of the values.
  std::vector<std::int32_t> offsets_ = {0};
};

// A list is an array and an object a struct. An Error if the text is no JSON, or fits no type.
// An object is a map wherever `shape` has one.
Type type_of_json(std::string_view text, const Type& shape = Type());

// The narrowest type that holds the values of both. Text holds numbers too.
std::optional<Type> common_type(const Type& left, const Type& right);

}  // namespace udfkit::loader
