// A SQL type at run time, for generic functions.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "udfkit/abi.h"
#include "udfkit/sdk/codec.hpp"

namespace udfkit {

enum class TypeId {
  Null = UDFKIT_TYPE_NULL,
  Boolean = UDFKIT_TYPE_BOOLEAN,
  Tinyint = UDFKIT_TYPE_TINYINT,
  Smallint = UDFKIT_TYPE_SMALLINT,
  Int = UDFKIT_TYPE_INT,
  Bigint = UDFKIT_TYPE_BIGINT,
  Float = UDFKIT_TYPE_FLOAT,
  Double = UDFKIT_TYPE_DOUBLE,
  Decimal = UDFKIT_TYPE_DECIMAL,
  String = UDFKIT_TYPE_STRING,
  Binary = UDFKIT_TYPE_BINARY,
  Date = UDFKIT_TYPE_DATE,
  Timestamp = UDFKIT_TYPE_TIMESTAMP,
  Array = UDFKIT_TYPE_ARRAY,
  Map = UDFKIT_TYPE_MAP,
  Struct = UDFKIT_TYPE_STRUCT,
  Instant = UDFKIT_TYPE_INSTANT,
};

// The type of an argument or a result column. Valid as long as the function's object.
class TypeView {
 public:
  explicit TypeView(const UdfkitType& type) : type_(&type) {}

  TypeId id() const { return static_cast<TypeId>(type_->id); }
  std::string spelling() const { return type_->spelling; }
  // The digits that a decimal or an integer can have.
  int precision() const {
    constexpr int of_integers[] = {3, 5, 10, 19};
    return is_integer() ? of_integers[type_->id - UDFKIT_TYPE_TINYINT] : type_->precision;
  }
  int scale() const { return type_->scale; }

  bool is_integer() const { return TypeId::Tinyint <= id() && id() <= TypeId::Bigint; }
  bool is_number() const { return TypeId::Tinyint <= id() && id() <= TypeId::Decimal; }
  bool is_nested() const {
    return id() == TypeId::Array || id() == TypeId::Map || id() == TypeId::Struct;
  }

  template <detail::SqlType T>
  bool is() const {
    return detail::Codec<T>::matches(*type_);
  }

  // An array has one child, a map has its key and its value, and a struct has its fields.
  std::size_t child_count() const { return static_cast<std::size_t>(type_->child_count); }

  TypeView child(std::size_t index) const {
    if (index >= child_count()) throw Error(spelling() + " has no child " + detail::digits(index));
    return TypeView(*type_->children[index]);
  }

  std::string_view field_name(std::size_t index) const {
    if (id() != TypeId::Struct || index >= child_count()) {
      throw Error(spelling() + " has no field " + detail::digits(index));
    }
    return type_->field_names[index];
  }

  bool operator==(const TypeView& other) const {
    return type_ == other.type_ || std::string_view(type_->spelling) == other.type_->spelling;
  }

 private:
  const UdfkitType* type_;
};

namespace detail {

constexpr bool is_word_character(char c) {
  return c == '_' || ('0' <= c && c <= '9') || ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z');
}

template <class Out>
constexpr void spell_field_name(Out& out, std::string_view name) {
  bool is_word = !name.empty();
  for (const char c : name) is_word = is_word && is_word_character(c);
  if (!is_word) out += '`';
  for (const char c : name) {
    if (c == '`') out += c;
    out += c;
  }
  if (!is_word) out += '`';
  out += ':';
}

}  // namespace detail

// The type that a generic function's `initialize` returns.
class Type {
 public:
  // From Hive's spelling, such as "array<string>". The host checks it.
  explicit Type(std::string_view spelling) : spelling_(spelling) {}
  Type(TypeView type) : spelling_(type.spelling()) {}

  template <detail::SqlType T>
  static Type of() {
    return Type(detail::spelling_of<T>());
  }

  static Type decimal(int precision, int scale) {
    return Type("decimal(" + detail::digits(static_cast<std::size_t>(precision)) + "," +
                detail::digits(static_cast<std::size_t>(scale)) + ")");
  }

  static Type array(const Type& element) { return Type("array<" + element.spelling_ + ">"); }

  static Type map(const Type& key, const Type& value) {
    return Type("map<" + key.spelling_ + "," + value.spelling_ + ">");
  }

  // Also the columns of a table function.
  static Type structure(const std::vector<std::pair<std::string, Type>>& fields) {
    std::string spelling = "struct<";
    for (const auto& [name, type] : fields) {
      if (&name != &fields.front().first) spelling += ',';
      detail::spell_field_name(spelling, name);
      spelling += type.spelling_;
    }
    return Type(spelling + ">");
  }

  const std::string& spelling() const { return spelling_; }

 private:
  std::string spelling_;
};

}  // namespace udfkit
