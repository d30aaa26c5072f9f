#include "udfkit/loader/type.hpp"

#include <algorithm>
#include <set>

#include "support/fail.hpp"
#include "udfkit/loader/limits.hpp"
#include "udfkit/loader/text.hpp"
#include "udfkit/sql_text/type_names.hpp"

namespace udfkit::loader {
namespace {

std::string spell_field_name(const std::string& name) {
  return is_plain_name(name) ? name : in_quotes(name, '`');
}

}  // namespace

struct Type::Node {
  UdfkitType abi{};
  std::vector<Type> children;
  std::vector<std::string> field_names;
  std::string spelling;
  int depth = 0;
  std::vector<const UdfkitType*> abi_children;
  std::vector<const char*> abi_field_names;
};

Type::Type(TypeId id) : Type(id, std::make_shared<Node>()) {}

Type::Type(TypeId id, std::shared_ptr<Node> node) : id_(id) {
  std::string& spelling = node->spelling;
  const std::string_view name = sql_text::type_name(static_cast<std::int32_t>(id));
  spelling = name;
  if (id == TypeId::Decimal)
    spelling += fmt::format("({},{})", node->abi.precision, node->abi.scale);
  if ((is_nested() && node->children.empty()) ||
      (id == TypeId::Decimal && node->abi.precision == 0)) {
    fail("the type {} needs parameters", name);
  }
  for (std::size_t index = 0; index < node->children.size(); ++index) {
    const Type& child = node->children[index];
    spelling += index == 0 ? '<' : ',';
    if (id == TypeId::Struct) {
      spelling += spell_field_name(node->field_names[index]) + ':';
      node->abi_field_names.push_back(node->field_names[index].c_str());
    }
    spelling += child.spelling();
    node->abi_children.push_back(&child.abi());
    node->depth = std::max(node->depth, child.node_->depth + 1);
  }
  if (is_nested()) spelling += '>';
  if (node->depth > max_type_depth)
    fail("a type is nested more than {} levels deep", max_type_depth);

  node->abi.size = sizeof(UdfkitType);
  node->abi.id = static_cast<std::int32_t>(id);
  node->abi.child_count = static_cast<std::int32_t>(node->children.size());
  node->abi.children = node->abi_children.data();
  node->abi.field_names = node->abi_field_names.data();
  node->abi.spelling = spelling.c_str();
  node_ = std::move(node);
}

Type Type::decimal(int precision, int scale) {
  if (precision < 1 || precision > 38 || scale < 0 || scale > precision) {
    fail("decimal({},{}) needs a precision from 1 to 38, and a scale from 0 to that", precision,
         scale);
  }
  auto node = std::make_shared<Node>();
  node->abi.precision = precision;
  node->abi.scale = scale;
  return {TypeId::Decimal, std::move(node)};
}

Type Type::array(Type element) {
  auto node = std::make_shared<Node>();
  node->children = {std::move(element)};
  return {TypeId::Array, std::move(node)};
}

Type Type::map(Type key, Type value) {
  auto node = std::make_shared<Node>();
  node->children = {std::move(key), std::move(value)};
  return {TypeId::Map, std::move(node)};
}

Type Type::structure(std::vector<std::string> field_names, std::vector<Type> field_types) {
  if (field_names.size() != field_types.size()) fail("a struct needs one name a field");
  std::set<std::string> seen;
  for (const std::string& name : field_names) {
    if (name.empty() || name.find('\0') != std::string::npos || !is_valid_utf8(name)) {
      fail("a struct's field has a name that is empty or no valid text");
    }
    if (!seen.insert(to_lower(name)).second) fail("a struct has two fields named '{}'", name);
  }
  auto node = std::make_shared<Node>();
  node->field_names = std::move(field_names);
  node->children = std::move(field_types);
  return {TypeId::Struct, std::move(node)};
}

Type Type::with_children(std::vector<Type> children) const {
  auto node = std::make_shared<Node>();
  node->field_names = field_names();
  node->children = std::move(children);
  return {id_, std::move(node)};
}

bool has_instant(const Type& type) {
  return type.id() == TypeId::Instant || std::ranges::any_of(type.children(), has_instant);
}

const std::vector<Type>& Type::children() const { return node_->children; }
const std::vector<std::string>& Type::field_names() const { return node_->field_names; }
const std::string& Type::spelling() const { return node_->spelling; }
const UdfkitType& Type::abi() const { return node_->abi; }

std::size_t Type::width() const {
  switch (id_) {
    case TypeId::Tinyint: return 1;
    case TypeId::Smallint: return 2;
    case TypeId::Int:
    case TypeId::Float:
    case TypeId::Date: return 4;
    case TypeId::Bigint:
    case TypeId::Double:
    case TypeId::Timestamp:
    case TypeId::Instant: return 8;
    case TypeId::Decimal: return 16;
    default: return 0;
  }
}

}  // namespace udfkit::loader
