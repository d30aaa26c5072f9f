// A SQL type of the ABI. Immutable, cheap to copy, and safe to share between threads.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "udfkit/abi.h"

namespace udfkit::loader {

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

constexpr bool is_nested(TypeId id) {
  return id == TypeId::Array || id == TypeId::Map || id == TypeId::Struct;
}

class Type {
 public:
  // For a type without parameters.
  explicit Type(TypeId id = TypeId::Null);

  // From Hive's spelling, such as `array<struct<a:int>>`.
  static Type parse(std::string_view spelling);
  // The same for a template's, where `substitute` gives the type for each "T", "U" and "any".
  static Type parse(std::string_view spelling,
                    const std::function<Type(std::string_view name)>& substitute);
  static Type decimal(int precision, int scale);
  static Type array(Type element);
  static Type map(Type key, Type value);
  static Type structure(std::vector<std::string> field_names, std::vector<Type> field_types);

  // A nested type of the same kind and field names.
  Type with_children(std::vector<Type> children) const;

  TypeId id() const { return id_; }
  int precision() const { return abi().precision; }
  int scale() const { return abi().scale; }
  // An array's element, a map's key and value, or a struct's fields.
  const std::vector<Type>& children() const;
  const std::vector<std::string>& field_names() const;
  const std::string& spelling() const;
  const UdfkitType& abi() const;

  bool is_integer() const {
    return id_ == TypeId::Tinyint || id_ == TypeId::Smallint || id_ == TypeId::Int ||
           id_ == TypeId::Bigint;
  }
  bool is_floating() const { return id_ == TypeId::Float || id_ == TypeId::Double; }
  bool is_number() const { return is_integer() || is_floating() || id_ == TypeId::Decimal; }
  bool is_temporal() const {
    return id_ == TypeId::Date || id_ == TypeId::Timestamp || id_ == TypeId::Instant;
  }
  bool has_bytes() const { return id_ == TypeId::String || id_ == TypeId::Binary; }
  bool is_nested() const { return loader::is_nested(id_); }
  // The bytes of one value, or 0 if they are not a fixed whole number.
  std::size_t width() const;

  bool operator==(const Type& other) const {
    return node_ == other.node_ || spelling() == other.spelling();
  }

 private:
  struct Node;
  Type(TypeId id, std::shared_ptr<Node> node);

  TypeId id_;
  std::shared_ptr<const Node> node_;
};

// At any depth.
bool has_instant(const Type& type);

}  // namespace udfkit::loader
