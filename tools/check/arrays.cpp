#include "check/arrays.hpp"

#include "check/inputs.hpp"
#include "udfkit/loader/buffer.hpp"

namespace udfkit::check {
namespace {

using loader::Type;
using loader::TypeId;

template <class T>
void append(std::string& buffer, T value) {
  buffer.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class Predicate>
std::string bitmap(const Json& rows, Predicate is_set) {
  std::string bits((rows.size() + 7) / 8, '\0');
  for (std::size_t row = 0; row < rows.size(); ++row)
    loader::set_bit(bits.data(), static_cast<std::int64_t>(row), is_set(rows[row]));
  return bits;
}

std::string fixed_values(const Type& type, const Json& rows) {
  std::string values;
  for (const Json& row : rows) {
    const Json number = row.is_null() ? Json(99) : row;
    if (type.id() == TypeId::Float) {
      append(values, number.get<float>());
    } else if (type.id() == TypeId::Double) {
      append(values, number.get<double>());
    } else {
      const loader::Int128 whole = number.is_number_float()
                                       ? static_cast<loader::Int128>(number.get<double>())
                                       : number.get<std::int64_t>();
      values.append(reinterpret_cast<const char*>(&whole), type.width());
    }
  }
  return values;
}

Json value_at(const loader::ColumnView& column, std::int64_t row) {
  if (column.is_null(row)) return nullptr;
  const Type& type = column.type();
  Json parts = Json::array();
  switch (type.id()) {
    case TypeId::Boolean: return column.boolean(row);
    case TypeId::Tinyint: return column.value<std::int8_t>(row);
    case TypeId::Smallint: return column.value<std::int16_t>(row);
    case TypeId::Int:
    case TypeId::Date: return column.value<std::int32_t>(row);
    case TypeId::Float: return column.value<float>(row);
    case TypeId::Double: return column.value<double>(row);
    case TypeId::Decimal: {
      const auto unscaled = column.value<loader::Int128>(row);
      const auto low = static_cast<std::int64_t>(unscaled);
      return low == unscaled ? Json(low) : Json(static_cast<double>(unscaled));
    }
    case TypeId::String:
    case TypeId::Binary: return column.bytes(row);
    case TypeId::Array:
    case TypeId::Map:
      for (std::int64_t part = column.offset(row); part < column.offset(row + 1); ++part) {
        const Json first = value_at(column.child(0), part);
        parts.push_back(type.id() == TypeId::Map
                            ? Json::array({first, value_at(column.child(1), part)})
                            : first);
      }
      return parts;
    case TypeId::Struct:
      for (std::size_t field = 0; field < type.children().size(); ++field)
        parts.push_back(value_at(column.child(field), row));
      return parts;
    default: return column.value<std::int64_t>(row);
  }
}

}  // namespace

Array::Array(const Type& type, const Json& values, Layout layout) {
  std::mt19937 random(1);
  Json rows = Json::array();
  while (std::ssize(rows) < layout.offset) rows.push_back(make_value(type, true, random));
  rows.insert(rows.end(), values.begin(), values.end());
  if (type.id() != TypeId::Null) {
    buffers_.push_back(bitmap(rows, [](const Json& row) { return !row.is_null(); }));
    build(type, rows, layout);
  }
  for (const std::string& buffer : buffers_) buffer_pointers_.push_back(buffer.data());
  if (buffers_.empty()) buffer_pointers_.resize(3);
  array_.length = std::ssize(values);
  array_.null_count = layout.offset == 0 ? std::count(values.begin(), values.end(), Json()) : -1;
  array_.offset = layout.offset;
  array_.n_buffers = std::ssize(buffers_);
  array_.buffers = buffer_pointers_.data();
  array_.n_children = schema_.n_children = std::ssize(child_arrays_);
  array_.children = child_arrays_.data();
  schema_.children = child_schemas_.data();
  schema_.format = format_.c_str();
}

void Array::build(const Type& type, const Json& rows, Layout layout) {
  if (std::exchange(layout.is_dictionary, false)) {
    format_ = "s";
    std::string& indexes = buffers_.emplace_back();
    for (std::size_t row = rows.size(); row-- > 0;) append(indexes, static_cast<std::int16_t>(row));
    Array& dictionary = *children_.emplace_back(
        std::make_unique<Array>(type, Json::array_t(rows.rbegin(), rows.rend()), layout));
    array_.dictionary = &dictionary.array_;
    schema_.dictionary = &dictionary.schema_;
  } else if (type.has_bytes()) {
    build_strings(rows, layout);
  } else if (type.id() == TypeId::Struct) {
    for (std::size_t field = 0; field < type.children().size(); ++field) {
      Json values = Json::array();
      for (const Json& row : rows) values.push_back(row.is_null() ? row : row[field]);
      add_child(type.children()[field], values, layout);
    }
  } else if (type.is_nested()) {
    build_lists(type, rows, layout);
  } else {
    buffers_.push_back(type.id() == TypeId::Boolean
                           ? bitmap(rows, [](const Json& row) { return row == true; })
                           : fixed_values(type, rows));
  }
}

void Array::build_strings(const Json& rows, Layout layout) {
  format_ = layout.has_views ? "vu" : layout.is_large ? "U" : "u";
  std::string bytes;
  std::string views;
  std::vector<std::int64_t> offsets{0};
  for (const Json& row : rows) {
    const std::string text = row.is_null() ? "what a NULL holds" : row.get<std::string>();
    UdfkitView view{static_cast<std::int32_t>(text.size()),
                    {},
                    0,
                    text.size() > 12 ? static_cast<std::int32_t>(bytes.size()) : 0};
    text.copy(reinterpret_cast<char*>(&view) + 4, text.size() > 12 ? 4 : 12);
    append(views, view);
    offsets.push_back(std::ssize(bytes += text));
  }
  if (layout.has_views) {
    buffers_.push_back(views);
  } else {
    add_offsets(offsets, layout.is_large);
  }
  buffers_.push_back(bytes);
  if (layout.has_views) append(buffers_.emplace_back(), offsets.back());
}

void Array::build_lists(const Type& type, const Json& rows, Layout layout) {
  const bool is_map = type.id() == TypeId::Map;
  format_ = is_map ? "+m" : layout.is_large ? "+L" : "+l";
  Json parts = Json::array();
  std::vector<std::int64_t> offsets{0};
  for (const Json& row : rows) {
    for (const Json& part : row) parts.push_back(part);
    // Arrow lets a NULL list cover rows of its child.
    if (row.is_null() && layout.offset % 2 == 1 && !parts.empty())
      parts.push_back(Json(parts.back()));
    offsets.push_back(std::ssize(parts));
  }
  add_offsets(offsets, format_ == "+L");
  add_child(is_map ? Type::structure({"key", "value"}, type.children()) : type.children()[0], parts,
            layout);
}

void Array::add_offsets(const std::vector<std::int64_t>& offsets, bool is_large) {
  std::string& buffer = buffers_.emplace_back();
  for (const std::int64_t offset : offsets)
    is_large ? append(buffer, offset) : append(buffer, static_cast<std::int32_t>(offset));
}

void Array::add_child(const Type& type, const Json& values, Layout layout) {
  Array& child = *children_.emplace_back(std::make_unique<Array>(type, values, layout));
  child_arrays_.push_back(&child.array_);
  child_schemas_.push_back(&child.schema_);
}

Json to_json(const loader::ColumnView& column) {
  Json rows = Json::array();
  for (std::int64_t row = 0; row < column.size(); ++row) rows.push_back(value_at(column, row));
  return rows;
}

}  // namespace udfkit::check
