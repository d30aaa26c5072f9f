// Between the cases' JSON and the cells of an engine of rows.
#pragma once

#include <deque>

#include "conformance/suite.hpp"
#include "support/c_api.hpp"
#include "udfkit/loader/cell.hpp"

namespace udfkit::suite {

inline const Query& value_at(const Query& argument, std::size_t row) {
  return argument.contains("constant") ? argument["constant"] : argument["values"][row];
}

// Whether a cell shows the type by itself.
inline bool is_natural(const loader::Type& type) {
  return type.id() == loader::TypeId::Null || type.id() == loader::TypeId::Int ||
         type.id() == loader::TypeId::Double || type.has_bytes();
}

// `texts` keeps the bytes.
inline loader::Cell cell_of(const loader::Type& type, const Query& value,
                            std::deque<std::string>& texts) {
  const JsonColumn column(type.spelling(), Query::array({value}).dump());
  loader::CellReader reader;
  loader::Cell cell = reader.read({*column.array, type}, 0);
  cell.bytes = texts.emplace_back(cell.bytes);
  return cell;
}

// Gathers one call's answer.
class CellAnswer {
 public:
  explicit CellAnswer(const Query& call) : column_(type_of(call)) {}

  void add(const loader::Cell& cell) { cell.add_to(column_); }

  void add_table_row(std::span<const loader::Cell> cells) {
    for (std::size_t index = 0; index < cells.size(); ++index)
      cells[index].add_to(column_.child(index));
    column_.end_nested();
  }

  std::string json() { return json_of({column_.finish(), column_.type()}); }

 private:
  loader::ColumnBuilder column_;
};

}  // namespace udfkit::suite
