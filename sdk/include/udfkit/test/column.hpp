// The least of a host: types and columns that a function can be called on.
#pragma once

#include <algorithm>
#include <list>

#include "udfkit/udfkit.hpp"

namespace udfkit::test::detail {

using namespace udfkit::detail;

class OwnedType {
 public:
  // Takes a spelling, as the SDK writes them, off the start of the text.
  explicit OwnedType(std::string_view& text) {
    const std::string_view start = text;
    constexpr std::string_view names[] = {
        "void",    "boolean", "tinyint", "smallint", "int",       "bigint", "float", "double",
        "decimal", "string",  "binary",  "date",     "timestamp", "array",  "map",   "struct"};
    abi_.id = static_cast<std::int32_t>(
        std::find(names, std::end(names), take_until(text, "<(,>")) - names);
    if (abi_.id > UDFKIT_TYPE_STRUCT) throw Error("the type " + std::string(start) + " is unknown");
    if (abi_.id == UDFKIT_TYPE_DECIMAL) {
      abi_.precision = std::stoi(std::string(take_until(text = text.substr(1), ",")));
      abi_.scale = std::stoi(std::string(take_until(text = text.substr(1), ")")));
    }
    while (abi_.id >= UDFKIT_TYPE_ARRAY && !text.starts_with('>')) {
      text = text.substr(1);
      if (abi_.id == UDFKIT_TYPE_STRUCT) take_field_name(text);
      child_pointers_.push_back(&children_.emplace_back(text).abi_);
    }
    if (abi_.id == UDFKIT_TYPE_DECIMAL || abi_.id >= UDFKIT_TYPE_ARRAY) text = text.substr(1);
    spelling_ = start.substr(0, start.size() - text.size());
    abi_ = {sizeof abi_,
            abi_.id,
            abi_.precision,
            abi_.scale,
            static_cast<std::int32_t>(children_.size()),
            child_pointers_.data(),
            name_pointers_.data(),
            spelling_.c_str()};
  }
  OwnedType(const OwnedType&) = delete;

  const UdfkitType& abi() const { return abi_; }

 private:
  static std::string_view take_until(std::string_view& text, std::string_view ends) {
    const std::string_view taken = text.substr(0, text.find_first_of(ends));
    text.remove_prefix(taken.size());
    return taken;
  }

  void take_field_name(std::string_view& text) {
    std::string& name = names_.emplace_back(take_until(text, "`:"));
    while (text.starts_with('`')) {
      name += take_until(text = text.substr(1), "`");
      if ((text = text.substr(1)).starts_with('`')) name += '`';
    }
    text = text.substr(1);
    name_pointers_.push_back(name.c_str());
  }

  UdfkitType abi_{};
  std::string spelling_;
  std::list<OwnedType> children_;
  std::list<std::string> names_;
  std::vector<const UdfkitType*> child_pointers_;
  std::vector<const char*> name_pointers_;
};

// It is written as a result, and then read as an input.
class OwnedColumn {
 public:
  OwnedColumn(const UdfkitType& type, std::int64_t rows) {
    for (std::int32_t index = 0; index < type.child_count; ++index)
      child_columns_.push_back(&children_.emplace_back(*type.children[index], 0).abi_);
    abi_.size = sizeof abi_;
    abi_.type = &type;
    abi_.children = child_columns_.data();
    abi_.reserve = reserve;
    abi_.host_data = this;
    reserve(&abi_, rows, 0);
  }
  OwnedColumn(const OwnedColumn&) = delete;

  UdfkitColumn& abi() { return abi_; }

  ArrowArray& as_array(std::int64_t rows) {
    const bool is_list = abi_.type->id == UDFKIT_TYPE_ARRAY || abi_.type->id == UDFKIT_TYPE_MAP;
    const std::int64_t child_rows = is_list ? offsets_of(abi_)[rows] : rows;
    child_arrays_.clear();
    for (OwnedColumn& child : children_) child_arrays_.push_back(&child.as_array(child_rows));
    buffers_[0] = abi_.validity;
    buffers_[1] = abi_.values;
    buffers_[2] = abi_.bytes;
    array_ = {
        rows,    0,       0,      3, std::ssize(child_arrays_), buffers_, child_arrays_.data(),
        nullptr, nullptr, nullptr};
    if (abi_.type->id == UDFKIT_TYPE_MAP) {
      (entries_ = array_).length = child_rows;
      array_.n_children = 1;
      array_.children = &(entries_pointer_ = &entries_);
    }
    for (std::int64_t row = 0; row < rows; ++row)
      array_.null_count += get_bit(abi_.validity, row) ? 0 : 1;
    return array_;
  }

 private:
  static UdfkitStatus reserve(UdfkitColumn* column, std::int64_t rows, std::int64_t bytes) {
    auto& self = *static_cast<OwnedColumn*>(column->host_data);
    column->capacity = std::max(column->capacity, rows);
    column->byte_capacity = std::max(column->byte_capacity, bytes);
    self.validity_.resize(static_cast<std::size_t>(column->capacity) / 8 + 1, 0xFF);
    self.values_.resize(2 * static_cast<std::size_t>(column->capacity) + 1);
    self.bytes_.resize(static_cast<std::size_t>(column->byte_capacity));
    column->validity = self.validity_.data();
    column->values = self.values_.data();
    column->bytes = self.bytes_.data();
    for (UdfkitColumn* field : self.child_columns_) {
      if (column->type->id == UDFKIT_TYPE_STRUCT) reserve(field, rows, 0);
    }
    return UDFKIT_OK;
  }

  UdfkitColumn abi_{};
  std::vector<std::uint8_t> validity_;
  std::vector<std::int64_t> values_;
  std::string bytes_;
  std::list<OwnedColumn> children_;
  std::vector<UdfkitColumn*> child_columns_;
  const void* buffers_[3] = {};
  std::vector<ArrowArray*> child_arrays_;
  ArrowArray array_{};
  ArrowArray entries_{};
  ArrowArray* entries_pointer_ = nullptr;
};

}  // namespace udfkit::test::detail
