#include "call/result.hpp"

#include <algorithm>

#include "support/fail.hpp"

namespace udfkit::loader {
void Result::blame_the_plugin(const Error& error) {
  throw Error(std::string("the plugin returned a malformed result: ") + error.what(),
              error.status() == UDFKIT_FAILED ? status_malformed : error.status());
}

void Result::refuse_row_count() const {
  fail("it has {} rows, but {} were asked for", abi_.row_count, asked_rows_);
}

Result::Result(std::function<bool()> is_cancelled, Type type, int slice_depth,
               std::int64_t full_growth)
    : is_cancelled_(std::move(is_cancelled)),
      type_(std::move(type)),
      slice_depth_(slice_depth),
      full_growth_(full_growth),
      listener_([this](std::int64_t bytes) { return on_growth(bytes); }) {}

void Result::make_column() {
  column_ = std::make_shared<ResultColumn>(type_, slice_depth_, listener_);
  abi_ = {.size = sizeof abi_,
          .column = &column_->abi(),
          .row_count = 0,
          .is_full = 0,
          .forward = forward,
          .host_data = this};
}

UdfkitStatus Result::on_growth(std::int64_t bytes) {
  growth_ += bytes;
  abi_.is_full = growth_ >= full_growth_;
  return is_cancelled_ && is_cancelled_() ? UDFKIT_CANCELLED : UDFKIT_OK;
}

UdfkitStatus Result::forward(UdfkitResult* result, const std::int32_t* input_rows,
                             std::int64_t count) noexcept {
  auto& self = *static_cast<Result*>(result->host_data);
  if (count < 0) return UDFKIT_FAILED;
  if (count > max_offset - self.forwarded_rows_) return UDFKIT_TOO_LARGE;
  self.forwarded_rows_ += count;
  try {
    if (input_rows != nullptr)
      self.input_rows_.insert(self.input_rows_.end(), input_rows, input_rows + count);
  } catch (const std::bad_alloc&) {
    return UDFKIT_OUT_OF_MEMORY;
  }
  return UDFKIT_OK;
}

void Result::finish_table(const UdfkitBatch* batch, std::span<const SliceSource> arguments,
                          std::int64_t first_row, TableRows& rows) {
  try {
    if (rows.has_more && forwarded_rows_ == 0)
      fail("it says that there are more rows, but forwarded none");
    if (batch != nullptr) check_input_rows(*batch);
    column_->finish(forwarded_rows_, {arguments, input_rows_.data()});
  } catch (const Error& error) {
    blame_the_plugin(error);
  }
  rows.row_count = forwarded_rows_;
  rows.columns.clear();
  for (std::size_t index = 0; index < type_.children().size(); ++index)
    rows.columns.push_back(column_->field(index));
  if (batch == nullptr) input_rows_.clear();
  if (first_row != 0) {
    for (std::int32_t& row : input_rows_) row += static_cast<std::int32_t>(first_row);
  }
  rows.input_rows = input_rows_;
}

void Result::check_input_rows(const UdfkitBatch& batch) const {
  if (std::ssize(input_rows_) != forwarded_rows_)
    fail("it forwarded rows without their input rows");
  if (input_rows_.empty()) return;
  if (!std::ranges::is_sorted(input_rows_) || input_rows_.front() < 0 ||
      input_rows_.back() >= batch.row_count) {
    fail("its input rows descend, or lie outside the batch");
  }
  const auto is_active = [&](std::int32_t row) { return get_bit(batch.active_rows, row); };
  if (batch.active_rows != nullptr && !std::ranges::all_of(input_rows_, is_active))
    fail("it has rows for an input row that is not active");
}

}  // namespace udfkit::loader
