#include "adapter/row_site.hpp"
#include "udfkit/loader/row_calls.hpp"

namespace udfkit::loader {

RowCursor::RowCursor(std::shared_ptr<RowFunction> function)
    : site_(std::make_unique<RowSite>(std::move(function), FunctionKind::Table)) {}

RowCursor::~RowCursor() = default;

void RowCursor::start(Row row) {
  leave_row();
  RowFunction& function = site_->function();
  if (function.skips(row)) return;
  caller_ = site_->caller_for(function.types_for(row), row);
  caller_->add(row);
  caller_->table->start(caller_->take_batch());
  fetch();
}

void RowCursor::start_closing() {
  leave_row();
  if (!site_->function().info().forwards_on_close) return close_without_rows();
  if (!caller_) caller_ = site_->caller_for_no_rows();
  caller_->table->start_closing();
  fetch();
}

void RowCursor::fetch() {
  rows_ = nullptr;
  row_ = 0;
  while (rows_ == nullptr && caller_->table->has_more()) {
    const TableRows& rows = caller_->table->next();
    readers_.resize(rows.columns.size());
    if (rows.row_count > 0) rows_ = &rows;
  }
}

Cell RowCursor::as_one_cell() {
  if (column_count() == 1) return cell(0);
  return readers_[0].read_as_object(rows_->columns,
                                    caller_->bind().function->result_type().field_names(), row_);
}

void RowCursor::leave_row() {
  rows_ = nullptr;
  if (caller_) caller_->table->leave();
}

void RowCursor::close_without_rows() {
  rows_ = nullptr;
  if (caller_ && caller_->table->has_more()) return;
  for (const auto& caller : site_->callers()) caller->table->close_without_rows();
}

}  // namespace udfkit::loader
