#include "udfkit/loader/builder.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "data/decimal.hpp"
#include "data/json_tree.hpp"
#include "support/fail.hpp"
#include "udfkit/loader/format.hpp"
#include "udfkit/loader/parsing.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {

ColumnBuilder::ColumnBuilder(Type type) : type_(std::move(type)), node_(type_) {
  for (const Type& child : type_.children())
    children_.push_back(std::make_unique<ColumnBuilder>(child));
}

inline void ColumnBuilder::start_row(bool is_valid) {
  if (size_ % 8 == 0) validity_.push_back(0xFF);
  if (!is_valid) set_bit(validity_.data(), size_, false);
  ++size_;
}

// There is room after them for the widest value.
[[gnu::always_inline]] inline char* ColumnBuilder::add_value_bytes(std::size_t count) {
  const auto needed = static_cast<std::int64_t>(byte_count_ + count + sizeof(Int128));
  if (needed > values_.size()) [[unlikely]]
    values_.grow<char>(std::max(needed, 2 * values_.size()));
  return values_.as<char>() + std::exchange(byte_count_, byte_count_ + count);
}

template <class T>
inline void ColumnBuilder::add_fixed(T value) {
  std::memcpy(add_value_bytes(type_.width()), &value, sizeof value);
  start_row(true);
}

void ColumnBuilder::require_type(TypeId id, std::string_view given) const {
  if (type_.id() != id)
    throw Error(fmt::format("has a {}, which is no {}", given, type_.spelling()),
                UDFKIT_BAD_ARGUMENT);
}

void ColumnBuilder::add_decimal(Int128 unscaled, int scale) {
  constexpr int largest_scale = 38;
  require_type(TypeId::Decimal, "decimal");
  const std::optional<Int128> value =
      0 <= scale && scale <= largest_scale ? Rescaler(scale, type_)(unscaled) : std::nullopt;
  if (!value) refuse(fmt::format("{}E{}", unscaled, -std::int64_t{scale}));
  add_fixed(*value);
}

void ColumnBuilder::add_date(std::int32_t days_since_1970) {
  require_type(TypeId::Date, "date");
  add_fixed(days_since_1970);
}

void ColumnBuilder::add_timestamp(std::int64_t microseconds_since_1970) {
  if (type_.id() != TypeId::Instant) require_type(TypeId::Timestamp, "timestamp");
  add_fixed(microseconds_since_1970);
}

void ColumnBuilder::end_nested() {
  if (type_.id() == TypeId::Struct) {
    if (std::ranges::any_of(children_,
                            [&](const auto& field) { return field->size_ != size_ + 1; }))
      fail("has a struct without just one value for each field");
    return start_row(true);
  }
  if (type_.id() != TypeId::Map) {
    require_type(TypeId::Array, "nested value");
    return end_list();
  }
  const ColumnBuilder& keys = *children_[0];
  if (keys.size_ != children_[1]->size_) fail("has a map without just one value for each key");
  for (std::int64_t key = offsets_.back(); key < keys.size_; ++key) {
    if (!get_bit(keys.validity_.data(), key)) fail("has a map with a NULL key");
  }
  end_list();
}

void ColumnBuilder::add_boolean(bool value) {
  require_type(TypeId::Boolean, "boolean");
  start_row(true);
  add_value_bytes(validity_.size() - byte_count_);
  set_bit(values_.as<char>(), size_ - 1, value);
}

void ColumnBuilder::add_bytes(std::string_view bytes) {
  if (byte_count_ + bytes.size() > max_offset)
    throw Error("has 2 GiB or more of data", UDFKIT_TOO_LARGE);
  start_row(true);
  sql_text::copy_text(add_value_bytes(bytes.size()), bytes);
  offsets_.push_back(static_cast<std::int32_t>(byte_count_));
}

void ColumnBuilder::end_list() {
  if (children_[0]->size_ > max_offset) throw Error("has 2^31 or more elements", UDFKIT_TOO_LARGE);
  start_row(true);
  offsets_.push_back(static_cast<std::int32_t>(children_[0]->size_));
}

void ColumnBuilder::refuse(std::string_view value) const {
  constexpr std::size_t longest = 60;
  throw Error(fmt::format("has the value '{}', which is no {}",
                          as_valid_text(value.substr(0, longest)), type_.spelling()),
              UDFKIT_BAD_ARGUMENT);
}

void ColumnBuilder::add_null() {
  start_row(false);
  if (type_.id() == TypeId::Struct) {
    for (const auto& field : children_) field->add_null();
  } else if (type_.has_bytes() || type_.is_nested()) {
    offsets_.push_back(offsets_.back());
  } else {
    add_value_bytes(type_.id() == TypeId::Boolean ? validity_.size() - byte_count_ : type_.width());
  }
}

void ColumnBuilder::add_integer(std::int64_t value) {
  if (type_.id() == TypeId::Double) return add_fixed(static_cast<double>(value));
  if (!type_.is_integer()) return add_text(std::to_string(value));
  if (const std::int64_t above = value >> (type_.width() * 8 - 1); above != 0 && above != -1) {
    throw Error(
        fmt::format("has the value {}, which is out of range for {}", value, type_.spelling()),
        UDFKIT_BAD_ARGUMENT);
  }
  add_fixed(value);
}

void ColumnBuilder::add_real(double value) {
  if (type_.id() == TypeId::Double) return add_fixed(value);
  if (type_.id() == TypeId::Float) return add_fixed(static_cast<float>(value));
  const Type real(TypeId::Double);
  ArrayNode node(real);
  std::string text;
  append_text(text, {node.set(1, nullptr, &value), real}, 0);
  add_text(text);
}

void ColumnBuilder::add_text(std::string_view text) {
  const auto parsed = [&](auto value) {
    if (!value) refuse(text);
    return *value;
  };
  if (type_.is_nested()) return add_json(JsonTree::parse(text));
  switch (type_.id()) {
    case TypeId::Null: refuse(text);
    case TypeId::Boolean:
      if (text != "true" && text != "false" && text != "1" && text != "0") refuse(text);
      return add_boolean(text == "true" || text == "1");
    case TypeId::Float: return add_fixed(parsed(parse_number<float>(text)));
    case TypeId::Double: return add_fixed(parsed(parse_number<double>(text)));
    case TypeId::Decimal: return add_fixed(parsed(parse_decimal(text, type_)));
    case TypeId::Date: return add_fixed(parsed(parse_date(text)));
    case TypeId::Timestamp: return add_fixed(parsed(parse_timestamp(text)));
    case TypeId::Instant: return add_fixed(parsed(parse_instant(text)));
    case TypeId::Binary: return add_bytes(text);
    case TypeId::String:
      if (!is_valid_utf8(text)) throw Error("is not valid UTF-8", UDFKIT_BAD_ARGUMENT);
      return add_bytes(text);
    default: return add_integer(parsed(parse_number<std::int64_t>(text)));
  }
}

void ColumnBuilder::add_json(const JsonTree& json) {
  using Kind = JsonTree::Kind;
  if (json.kind == Kind::Null) return add_null();
  const Kind wanted = type_.id() == TypeId::Array ? Kind::List : Kind::Object;
  const bool has_parts = json.kind == Kind::List || json.kind == Kind::Object;
  if (type_.is_nested() ? json.kind != wanted : has_parts) refuse(json.text);
  if (type_.id() == TypeId::Binary) {
    const std::optional<std::string> bytes = parse_base64(json.text);
    if (!bytes) fail("has a binary in JSON that is not Base64");
    return add_bytes(*bytes);
  }
  if (!type_.is_nested()) return add_text(json.text);
  if (std::set<std::string_view>(json.keys.begin(), json.keys.end()).size() != json.keys.size())
    fail("has a JSON object with one key twice");
  if (type_.id() != TypeId::Struct) {
    for (const std::string& key : json.keys) children_[0]->add_json({Kind::String, key});
    for (const JsonTree& part : json.parts) children_.back()->add_json(part);
    return end_list();
  }
  const std::vector<std::string>& names = type_.field_names();
  for (std::size_t index = 0; index < json.keys.size(); ++index) {
    const auto name = std::ranges::find_if(names, [&](const std::string& each) {
      return equals_ignoring_case(each, json.keys[index]);
    });
    const auto field = static_cast<std::size_t>(name - names.begin());
    if (name == names.end() || children_[field]->size_ > size_)
      fail("has the key '{}', which is no further field of {}", json.keys[index], type_.spelling());
    children_[field]->add_json(json.parts[index]);
  }
  start_row(true);
  for (const auto& field : children_) {
    if (field->size_ < size_) field->add_null();
  }
}

void ColumnBuilder::add(const ColumnView& column, std::int64_t row) {
  if (column.is_null(row)) return add_null();
  if (type_.has_bytes()) return add_bytes(column.bytes(row));
  if (type_.id() == TypeId::Boolean) return add_boolean(column.boolean(row));
  if (!type_.is_nested()) {
    Int128 value = 0;
    std::memcpy(&value, column.values<char>() + static_cast<std::size_t>(row) * type_.width(),
                type_.width());
    return add_fixed(value);
  }
  const bool is_struct = type_.id() == TypeId::Struct;
  const std::int64_t end = is_struct ? row + 1 : column.offset(row + 1);
  for (std::size_t index = 0; index < children_.size(); ++index) {
    for (std::int64_t part = is_struct ? row : column.offset(row); part < end; ++part)
      children_[index]->add(column.child(index), part);
  }
  end_nested();
}

const ArrowArray& ColumnBuilder::finish() {
  for (std::size_t index = 0; index < children_.size(); ++index)
    node_.set_child(index, children_[index]->finish());
  if (type_.has_bytes() || type_.is_nested())
    return node_.set(size_, validity_.data(), offsets_.data(), values_.as<char>());
  return node_.set(size_, validity_.data(), values_.as<char>());
}

void ColumnBuilder::clear() {
  for (const auto& child : children_) child->clear();
  size_ = 0;
  validity_.clear();
  byte_count_ = 0;
  offsets_.resize(1);
}

}  // namespace udfkit::loader
