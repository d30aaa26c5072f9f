// Turns the engine's batch into the plugin's: one layout, converted, with the active rows marked.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "call/call_site.hpp"
#include "call/result_column.hpp"
#include "data/converter.hpp"

namespace udfkit::loader {

class Arguments {
 public:
  Arguments(std::span<const BoundArgument> arguments, std::vector<std::uint8_t> accepts_null,
            bool uses_views);

  // Takes the rows from first_row on, up to `most_rows` and as many as fit 32-bit offsets. Valid
  // until the next call.
  const UdfkitBatch& prepare(const Batch& batch, std::int64_t first_row,
                             std::int64_t most_rows = max_offset) {
    has_passed_ =
        first_row == 0 && ((batch.is_as_before && has_passed_) || pass_through(batch, most_rows));
    if (!has_passed_) take_as_many_as_fit(batch, first_row, most_rows);
    return batch_;
  }

  std::span<const SliceSource> sources() const { return sources_; }

 private:
  struct Steps {
    std::unique_ptr<Normalizer> before_conversion;
    std::unique_ptr<Converter> conversion;
    std::unique_ptr<Normalizer> last;
    // What was converted, if some of it is out of range.
    std::optional<ColumnView> doubtful;
  };

  struct FlatColumn {
    std::size_t argument;
    std::uintptr_t alignment_mask;
    bool has_bytes;
  };

  // A batch that needs none of the steps skips them, since they would outweigh a call on few rows.
  bool pass_through(const Batch& batch, std::int64_t most_rows) {
    if (!may_pass_ || batch.arguments.size() != arrays_.size() || batch.row_count < 1 ||
        batch.row_count > most_rows)
      return false;
    for (const FlatColumn& column : flat_columns_) {
      const Input input = batch.arguments[column.argument];
      const ArrowArray& array = *input.array;
      if (input.schema != nullptr || (array.offset | array.null_count) != 0 ||
          array.length != batch.row_count || array.dictionary != nullptr ||
          (reinterpret_cast<std::uintptr_t>(array.buffers[1]) & column.alignment_mask) != 0 ||
          (column.has_bytes && array.buffers[2] == nullptr))
        return false;
      arrays_[column.argument] = &array;
    }
    batch_.row_count = batch.row_count;
    batch_.active_rows = nullptr;
    return true;
  }

  void take_as_many_as_fit(const Batch& batch, std::int64_t first_row, std::int64_t most_rows);
  void take_rows(const Batch& batch, std::int64_t first_row, std::int64_t count);
  SliceSource take_argument(std::size_t index, const Batch& batch, std::int64_t first_row,
                            std::int64_t count);
  const std::uint64_t* find_active_rows(std::int64_t count);
  void require_in_range(const Steps& steps) const;

  std::span<const BoundArgument> arguments_;
  std::vector<std::uint8_t> accepts_null_;
  std::vector<Steps> steps_;
  std::vector<SliceSource> sources_;
  std::vector<const UdfkitType*> types_;
  std::vector<const ArrowArray*> arrays_;
  std::vector<FlatColumn> flat_columns_;
  bool may_pass_ = true;
  bool has_passed_ = false;
  Buffer active_rows_;
  UdfkitBatch batch_{};
};

}  // namespace udfkit::loader
