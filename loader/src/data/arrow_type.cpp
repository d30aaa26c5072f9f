#include <algorithm>
#include <cstdio>
#include <utility>

#include "support/fail.hpp"
#include "udfkit/loader/arrow.hpp"
#include "udfkit/loader/limits.hpp"

namespace udfkit::loader {
namespace {

struct Format {
  std::string_view text;
  TypeId id;
};

// The first for each type is the ABI's layout.
constexpr Format formats[] = {
    {"n", TypeId::Null},         {"b", TypeId::Boolean}, {"c", TypeId::Tinyint},
    {"s", TypeId::Smallint},     {"i", TypeId::Int},     {"l", TypeId::Bigint},
    {"f", TypeId::Float},        {"g", TypeId::Double},  {"u", TypeId::String},
    {"U", TypeId::String},       {"vu", TypeId::String}, {"z", TypeId::Binary},
    {"Z", TypeId::Binary},       {"vz", TypeId::Binary}, {"tdD", TypeId::Date},
    {"tsu:", TypeId::Timestamp}, {"+l", TypeId::Array},  {"+L", TypeId::Array},
    {"+m", TypeId::Map},         {"+s", TypeId::Struct}, {"tsu:UTC", TypeId::Instant}};

std::string format_for(const Type& type) {
  if (type.id() == TypeId::Decimal) return fmt::format("d:{},{}", type.precision(), type.scale());
  return std::string(std::ranges::find(formats, type.id(), &Format::id)->text);
}

// An extension gives its storage another meaning: the number 600 may be a month.
void refuse_extension(const char* metadata) {
  const auto take_length = [&] {
    std::int32_t length = 0;
    std::memcpy(&length, metadata, sizeof length);
    metadata += sizeof length;
    return static_cast<std::size_t>(std::max(length, 0));
  };
  const auto take_text = [&] {
    const std::size_t length = take_length();
    return std::string_view(std::exchange(metadata, metadata + length), length);
  };
  for (std::size_t left = metadata != nullptr ? take_length() : 0; left > 0; --left) {
    const std::string_view key = take_text();
    const std::string_view value = take_text();
    if (key != "ARROW:extension:name" || value == "arrow.json") continue;
    throw Error(fmt::format("has the Arrow extension type {}, which functions cannot take; convert "
                            "it to a plain type",
                            value),
                UDFKIT_BAD_ARGUMENT);
  }
}

[[noreturn]] void refuse_format(std::string_view format) {
  // pyarrow's own cast of one gives an array that is not valid.
  if (format.starts_with("+v"))
    throw Error("has a list view, which functions cannot take; build a list from its rows",
                UDFKIT_BAD_ARGUMENT);
  constexpr std::pair<std::string_view, std::string_view> casts[] = {
      {"C", "int16"},          {"S", "int32"},   {"I", "int64"},       {"L", "decimal128(20, 0)"},
      {"e", "float32"},        {"w:", "binary"}, {"d:", "decimal128"}, {"td", "date32"},
      {"ts", "timestamp[us]"}, {"", "string"}};
  const auto* cast =
      std::ranges::find_if(casts, [&](const auto& each) { return format.starts_with(each.first); });
  throw Error(fmt::format("has the Arrow format '{}', which functions cannot take; cast it to {}",
                          format, cast->second),
              UDFKIT_BAD_ARGUMENT);
}

struct ExportedType {
  ~ExportedType() {
    for (ArrowSchema& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  std::string format;
  std::string name;
  std::vector<ArrowSchema> children;
  std::vector<ArrowSchema*> child_pointers;
};

enum class Role { Value, MapEntry, MapKey };

void export_field(const Type& type, const std::string& name, Role role, ArrowSchema& out) {
  auto owner = std::make_unique<ExportedType>();
  owner->format = format_for(type);
  owner->name = name;
  owner->children.resize(type.id() == TypeId::Map ? 1 : type.children().size());
  for (std::size_t index = 0; index < owner->children.size(); ++index) {
    ArrowSchema& child = *owner->child_pointers.emplace_back(&owner->children[index]);
    if (type.id() == TypeId::Map) {
      export_field(Type::structure({"key", "value"}, type.children()), "entries", Role::MapEntry,
                   child);
    } else {
      export_field(type.children()[index],
                   type.id() == TypeId::Array ? "item" : type.field_names()[index],
                   role == Role::MapEntry && index == 0 ? Role::MapKey : Role::Value, child);
    }
  }
  out = {.format = owner->format.c_str(),
         .name = owner->name.c_str(),
         .metadata = nullptr,
         .flags = role == Role::Value ? ARROW_FLAG_NULLABLE : 0,
         .n_children = std::ssize(owner->children),
         .children = owner->child_pointers.data(),
         .dictionary = nullptr,
         .release =
             [](ArrowSchema* schema) {
               delete static_cast<ExportedType*>(schema->private_data);
               schema->release = nullptr;
             },
         .private_data = owner.release()};
}

}  // namespace

ArrowType::ArrowType(const ArrowSchema& schema, int depth) : format_(schema.format) {
  if (depth > 2 * max_type_depth) fail("has a type that nests more than {} deep", max_type_depth);
  refuse_extension(schema.metadata);
  if (schema.dictionary != nullptr) {
    if (schema.dictionary->dictionary != nullptr) fail("is a dictionary of a dictionary");
    children_.push_back(std::make_unique<ArrowType>(*schema.dictionary, depth + 1));
    schema_.dictionary = &children_[0]->schema_;
  }
  for (std::int64_t index = 0; index < schema.n_children; ++index) {
    children_.push_back(std::make_unique<ArrowType>(*schema.children[index], depth + 1));
    child_schemas_.push_back(&children_.back()->schema_);
  }
  schema_.format = format_.c_str();
  schema_.n_children = schema.n_children;
  schema_.children = child_schemas_.data();
  type_ = schema.dictionary != nullptr ? children_[0]->type_ : read_type(schema);
  is_plain_ = schema.dictionary == nullptr && format_ == format_for(type_) &&
              std::ranges::all_of(children_, &ArrowType::is_plain_);
}

Type ArrowType::read_type(const ArrowSchema& schema) const {
  int precision = 0;
  int scale = 0;
  int bits = 128;
  if (std::sscanf(schema.format, "d:%3d,%3d,%3d", &precision, &scale, &bits) >= 2 && bits == 128)
    return Type::decimal(precision, scale);
  // Whatever the zone, the values count from 1970 in UTC.
  if (format_.starts_with("tsu:") && format_ != "tsu:") return Type(TypeId::Instant);
  const auto* found =
      std::ranges::find(formats, format_.starts_with("+w:") ? "+l" : format_, &Format::text);
  if (found == std::end(formats)) refuse_format(format_);
  if (found->id == TypeId::Struct) {
    if (children_.empty()) fail("has a struct with no fields");
    std::vector<std::string> names;
    std::vector<Type> fields;
    for (const auto& child : children_) {
      const char* name = schema.children[fields.size()]->name;
      names.push_back(name != nullptr && *name != '\0' ? name
                                                       : fmt::format("col{}", names.size() + 1));
      fields.push_back(child->type_);
    }
    return Type::structure(std::move(names), std::move(fields));
  }
  if (!is_nested(found->id)) return Type(found->id);
  if (children_.size() != 1 || (found->id == TypeId::Map && children_[0]->children_.size() != 2))
    fail("has the Arrow format '{}' with the wrong number of children", format_);
  const Type& part = children_[0]->type_;
  return found->id == TypeId::Array ? Type::array(part)
                                    : Type::map(part.children()[0], part.children()[1]);
}

void export_type(const Type& type, ArrowSchema& out) { export_field(type, "", Role::Value, out); }

}  // namespace udfkit::loader
