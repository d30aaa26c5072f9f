// The UdfkitResult of one instance, reused from call to call. What every call does is inline, here
// and in ResultColumn, since some engines call once a row.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "call/result_column.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/instances.hpp"

namespace udfkit::loader {

class Result {
 public:
  // `slice_depth` is as for ResultColumn. A result that grows by `full_growth` bytes in one call is
  // handed over in parts.
  Result(std::function<bool()> is_cancelled, Type type, int slice_depth,
         std::int64_t full_growth = 64 << 20);
  Result(const Result&) = delete;
  Result& operator=(const Result&) = delete;

  // Empties it for a call that is asked for `rows` rows.
  [[gnu::always_inline]] UdfkitResult* start(std::int64_t rows) {
    // A full column starts small again, or each part would be larger than the one before.
    if (column_.use_count() != 1 || growth_ >= full_growth_) [[unlikely]]
      make_column();
    // Another thread may just have let go of it.
    std::atomic_thread_fence(std::memory_order_acquire);
    column_->reset(rows);
    asked_rows_ = rows;
    growth_ = forwarded_rows_ = 0;
    input_rows_.clear();
    abi_.row_count = rows;
    abi_.is_full = 0;
    return &abi_;
  }

  // After a call that answers row for row. Rows that are not active become NULL.
  [[gnu::always_inline]] ColumnView finish(UdfkitStatus status, const std::uint64_t* active_rows,
                                           const SliceSources& sources) try {
    const std::int64_t rows = abi_.row_count;
    if (status == UDFKIT_MORE ? rows < 1 || rows > asked_rows_ : rows != asked_rows_)
      refuse_row_count();
    if (active_rows != nullptr) column_->keep_only(active_rows, rows);
    return column_->finish(rows, sources);
  } catch (const Error& error) {
    blame_the_plugin(error);
  }

  // After process, or after close when `batch` is null. Fills in all but has_more.
  void finish_table(const UdfkitBatch* batch, std::span<const SliceSource> arguments,
                    std::int64_t first_row, TableRows& rows);

  // Starts afresh, whatever a plugin has done to the structs that it was given.
  void make_column();

  // See Instance::keep_result.
  std::shared_ptr<const void> keep() const { return column_; }

 private:
  static UdfkitStatus forward(UdfkitResult* result, const std::int32_t* input_rows,
                              std::int64_t count) noexcept;
  [[noreturn, gnu::cold]] static void blame_the_plugin(const Error& error);
  [[noreturn, gnu::cold]] void refuse_row_count() const;
  UdfkitStatus on_growth(std::int64_t bytes);
  void check_input_rows(const UdfkitBatch& batch) const;

  std::function<bool()> is_cancelled_;
  Type type_;
  int slice_depth_;
  std::int64_t full_growth_;
  ResultColumn::GrowthListener listener_;
  std::shared_ptr<ResultColumn> column_;
  std::int64_t asked_rows_ = 0;
  std::int64_t growth_ = 0;
  std::int64_t forwarded_rows_ = 0;
  std::vector<std::int32_t> input_rows_;
  UdfkitResult abi_{};
};

}  // namespace udfkit::loader
