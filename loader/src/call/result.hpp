// The UdfkitResult of one instance, reused from call to call.
#pragma once

#include <memory>
#include <vector>

#include "call/result_column.hpp"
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
  UdfkitResult* start(std::int64_t rows);

  // After a call that answers row for row. Rows that are not active become NULL.
  ColumnView finish(UdfkitStatus status, const std::uint64_t* active_rows,
                    const SliceSources& sources);

  // After process, or after close when `batch` is null. Fills in all but has_more.
  void finish_table(const UdfkitBatch* batch, std::span<const SliceSource> arguments,
                    std::int64_t first_row, TableRows& rows);

  // See Instance::keep_result.
  std::shared_ptr<const void> keep() const { return column_; }

 private:
  static UdfkitStatus forward(UdfkitResult* result, const std::int32_t* input_rows,
                              std::int64_t count) noexcept;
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
