#include "vectors/types.hpp"

#include <algorithm>
#include <optional>

#include "udfkit/loader/error.hpp"

namespace udfkit::duck {
namespace {

using duckdb::LogicalType;
using Id = duckdb::LogicalTypeId;
using loader::Type;
using loader::TypeId;

constexpr std::pair<Id, TypeId> plain_types[] = {
    {Id::SQLNULL, TypeId::Null},        {Id::BOOLEAN, TypeId::Boolean},
    {Id::TINYINT, TypeId::Tinyint},     {Id::SMALLINT, TypeId::Smallint},
    {Id::INTEGER, TypeId::Int},         {Id::BIGINT, TypeId::Bigint},
    {Id::FLOAT, TypeId::Float},         {Id::DOUBLE, TypeId::Double},
    {Id::VARCHAR, TypeId::String},      {Id::BLOB, TypeId::Binary},
    {Id::DATE, TypeId::Date},           {Id::TIMESTAMP, TypeId::Timestamp},
    {Id::TIMESTAMP_TZ, TypeId::Instant}};

std::optional<TypeId> plain_type_of(Id id) {
  const auto* found = std::ranges::find(plain_types, id, &std::pair<Id, TypeId>::first);
  return found == std::end(plain_types) ? std::nullopt : std::optional(found->second);
}

// `other` decides for the types that have no exact match.
LogicalType supported_type(const LogicalType& type, LogicalType (*other)(const LogicalType&)) {
  switch (type.id()) {
    case Id::UTINYINT: return Id::SMALLINT;
    case Id::USMALLINT: return Id::INTEGER;
    case Id::UINTEGER: return Id::BIGINT;
    case Id::UBIGINT: return LogicalType::DECIMAL(20, 0);
    case Id::TIMESTAMP_SEC:
    case Id::TIMESTAMP_MS: return Id::TIMESTAMP;
    case Id::TIMESTAMP_TZ: return other(type);
    case Id::CHAR:
    case Id::ENUM: return Id::VARCHAR;
    case Id::DECIMAL: return type;
    case Id::LIST:
      return LogicalType::LIST(supported_type(duckdb::ListType::GetChildType(type), other));
    case Id::ARRAY:
      return LogicalType::LIST(supported_type(duckdb::ArrayType::GetChildType(type), other));
    case Id::MAP:
      return LogicalType::MAP(supported_type(duckdb::MapType::KeyType(type), other),
                              supported_type(duckdb::MapType::ValueType(type), other));
    case Id::STRUCT: {
      auto fields = duckdb::StructType::GetChildTypes(type);
      for (auto& [name, field] : fields) field = supported_type(field, other);
      return LogicalType::STRUCT(std::move(fields));
    }
    default: return plain_type_of(type.id()) ? type : other(type);
  }
}

}  // namespace

LogicalType argument_type_for(const LogicalType& type) {
  return supported_type(type, [](const LogicalType& other) -> LogicalType {
    // DuckDB's casts check the range.
    if (other.id() == Id::HUGEINT || other.id() == Id::UHUGEINT) return Id::BIGINT;
    if (other.id() == Id::TIMESTAMP_NS) return Id::TIMESTAMP;
    if (other.id() == Id::TIMESTAMP_TZ) return other;
    throw loader::Error("has the type " + other.ToString() +
                            ", which functions cannot take; use cast(... as string)",
                        UDFKIT_BAD_ARGUMENT);
  });
}

LogicalType printable_type_for(const LogicalType& type) {
  return supported_type(type, [](const LogicalType& other) -> LogicalType {
    if (other.id() == Id::TIMESTAMP_TZ) return Id::TIMESTAMP;
    return other.id() == Id::HUGEINT ? Id::HUGEINT : Id::VARCHAR;
  });
}

Type to_loader_type(const LogicalType& type) {
  switch (type.id()) {
    case Id::HUGEINT: return Type::decimal(38, 0);
    case Id::DECIMAL:
      return Type::decimal(duckdb::DecimalType::GetWidth(type),
                           duckdb::DecimalType::GetScale(type));
    case Id::LIST: return Type::array(to_loader_type(duckdb::ListType::GetChildType(type)));
    case Id::MAP:
      return Type::map(to_loader_type(duckdb::MapType::KeyType(type)),
                       to_loader_type(duckdb::MapType::ValueType(type)));
    case Id::STRUCT: {
      std::vector<std::string> names;
      std::vector<Type> types;
      for (const auto& [name, field] : duckdb::StructType::GetChildTypes(type)) {
        names.push_back(name.empty() ? "col" + std::to_string(names.size() + 1) : name);
        types.push_back(to_loader_type(field));
      }
      return Type::structure(std::move(names), std::move(types));
    }
    default: return Type(plain_type_of(type.id()).value());
  }
}

LogicalType to_duckdb_type(const Type& type) {
  const std::vector<Type>& children = type.children();
  switch (type.id()) {
    case TypeId::Decimal:
      return LogicalType::DECIMAL(static_cast<std::uint8_t>(type.precision()),
                                  static_cast<std::uint8_t>(type.scale()));
    case TypeId::Array: return LogicalType::LIST(to_duckdb_type(children[0]));
    case TypeId::Map:
      return LogicalType::MAP(to_duckdb_type(children[0]), to_duckdb_type(children[1]));
    case TypeId::Struct: {
      duckdb::child_list_t<LogicalType> fields;
      for (std::size_t index = 0; index < children.size(); ++index)
        fields.emplace_back(type.field_names()[index], to_duckdb_type(children[index]));
      return LogicalType::STRUCT(std::move(fields));
    }
    default:
      return std::ranges::find(plain_types, type.id(), &std::pair<Id, TypeId>::second)->first;
  }
}

}  // namespace udfkit::duck
