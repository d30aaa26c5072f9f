// Helpers for generic functions: one type for several arguments, and code for whatever type comes.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "udfkit/sdk/call.hpp"
#include "udfkit/sdk/value.hpp"

namespace udfkit {

// Calls action(std::type_identity<T>()) with the C++ type of a type that is not nested. It leaves
// out Instant, which few functions see, so that an action need not compile for it.
template <class Action>
decltype(auto) visit_type(TypeView type, Action action) {
  switch (type.id()) {
    case TypeId::Boolean: return action(std::type_identity<bool>());
    case TypeId::Tinyint: return action(std::type_identity<std::int8_t>());
    case TypeId::Smallint: return action(std::type_identity<std::int16_t>());
    case TypeId::Int: return action(std::type_identity<std::int32_t>());
    case TypeId::Bigint: return action(std::type_identity<std::int64_t>());
    case TypeId::Float: return action(std::type_identity<float>());
    case TypeId::Double: return action(std::type_identity<double>());
    case TypeId::Decimal: return action(std::type_identity<Int128>());
    case TypeId::String: return action(std::type_identity<std::string_view>());
    case TypeId::Binary: return action(std::type_identity<Binary>());
    case TypeId::Date: return action(std::type_identity<Date>());
    case TypeId::Timestamp: return action(std::type_identity<Timestamp>());
    default: throw Error("cannot work on values of type " + type.spelling());
  }
}

namespace detail {

// A decimal stands between bigint and float.
inline int rank_of_number(TypeId id) {
  return static_cast<int>(id) * 2 - (id == TypeId::Decimal ? 5 : 0);
}

inline Type common_number_type(const std::vector<TypeView>& types) {
  TypeView widest = types[0];
  int whole_digits = 0;
  int scale = 0;
  for (const TypeView type : types) {
    if (rank_of_number(type.id()) > rank_of_number(widest.id())) widest = type;
    whole_digits = std::max(whole_digits, type.precision() - type.scale());
    scale = std::max(scale, type.scale());
  }
  if (widest.id() != TypeId::Decimal) return widest;
  return Type::decimal(std::min(whole_digits + scale, 38), scale);
}

// Where there is none it gives one of theirs, and the host then names the argument that differs.
inline Type common_type(std::vector<TypeView> types) {
  std::erase_if(types, [](TypeView type) { return type.id() == TypeId::Null; });
  if (types.empty()) return Type("void");
  bool are_numbers = true;
  for (const TypeView type : types) {
    if (type.id() == TypeId::String) return type;
    are_numbers = are_numbers && type.is_number();
  }
  if (are_numbers) return common_number_type(types);
  for (const TypeView type : types) {
    if (type.id() == TypeId::Timestamp && types[0].id() == TypeId::Date) return type;
  }
  const TypeView first = types[0];
  std::vector<std::pair<std::string, Type>> parts;
  for (std::size_t index = 0; index < first.child_count(); ++index) {
    std::vector<TypeView> children;
    for (const TypeView type : types) {
      if (index < type.child_count()) children.push_back(type.child(index));
    }
    parts.emplace_back(first.id() == TypeId::Struct ? first.field_name(index) : "",
                       common_type(children));
  }
  if (first.id() == TypeId::Array) return Type::array(parts[0].second);
  if (first.id() == TypeId::Map) return Type::map(parts[0].second, parts[1].second);
  return first.id() == TypeId::Struct ? Type::structure(parts) : first;
}

}  // namespace detail

// Converts arguments to the narrowest type that all of them fit, as Call::convert does, and returns
// it. That is string if one is, or if all are untyped NULLs.
inline Type convert_to_common_type(const Call& call, const std::vector<std::size_t>& arguments) {
  std::vector<TypeView> types;
  for (const std::size_t argument : arguments) types.push_back(call.type(argument));
  Type common = detail::common_type(types);
  if (common.spelling() == "void") common = Type("string");
  call.convert(arguments, common);
  return common;
}

}  // namespace udfkit
