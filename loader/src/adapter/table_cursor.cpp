#include "udfkit/loader/table_cursor.hpp"

namespace udfkit::loader {

TableCursor::TableCursor(std::shared_ptr<const BoundFunction> function, CursorOptions options)
    : function_(std::move(function)), options_(options), instance_(function_->make_table()) {}

void TableCursor::start(const Batch& batch) {
  batch_ = batch;
  has_more_ = batch.row_count > 0;
  first_unmatched_ = 0;
}

void TableCursor::start_closing() {
  batch_.reset();
  has_more_ = true;
}

const TableRows& TableCursor::next() {
  const TableRows& rows = batch_ ? instance_->process(*batch_, options_.wanted_rows)
                                 : instance_->close(options_.wanted_rows);
  has_more_ = rows.has_more;
  outer_rows_.input_rows.clear();
  outer_rows_.result_rows.clear();
  if (options_.is_outer && batch_) add_outer_rows(rows);
  return rows;
}

void TableCursor::add_outer_rows(const TableRows& rows) {
  const auto add = [this](std::int32_t input_row, std::int32_t result_row) {
    outer_rows_.input_rows.push_back(input_row);
    outer_rows_.result_rows.push_back(result_row);
    first_unmatched_ = input_row + 1;
  };
  const auto null_row = static_cast<std::int32_t>(rows.row_count);
  std::int32_t result_row = 0;
  for (const std::int32_t input_row : rows.input_rows) {
    while (first_unmatched_ < input_row) add(first_unmatched_, null_row);
    add(input_row, result_row++);
  }
  while (!has_more_ && first_unmatched_ < batch_->row_count) add(first_unmatched_, null_row);
}

void TableCursor::leave() {
  while (has_more_ && function_->info().is_sequential()) next();
  if (has_more_) instance_ = function_->make_table();
  has_more_ = false;
}

void TableCursor::close_without_rows() {
  if (!has_more_) instance_->close(1);
}

}  // namespace udfkit::loader
