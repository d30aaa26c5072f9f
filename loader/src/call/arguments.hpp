// Turns the engine's batch into the plugin's: one layout, converted, with the active rows marked.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "call/call_site.hpp"
#include "call/result_column.hpp"
#include "columns/converter.hpp"

namespace udfkit::loader {

class Arguments {
 public:
  Arguments(std::span<const BoundArgument> arguments, std::vector<std::uint8_t> accepts_null,
            bool uses_views);

  // Takes the rows from first_row on, or as many of them as fit 32-bit offsets. Valid until the
  // next call.
  const UdfkitBatch& prepare(const Batch& batch, std::int64_t first_row);

  std::span<const SliceSource> sources() const { return sources_; }

 private:
  struct Steps {
    std::unique_ptr<Normalizer> before_conversion;
    std::unique_ptr<Converter> conversion;
    std::unique_ptr<Normalizer> last;
  };

  void take_rows(const Batch& batch, std::int64_t first_row, std::int64_t count);
  SliceSource take_argument(std::size_t index, const Batch& batch, std::int64_t first_row,
                            std::int64_t count);
  const std::uint64_t* find_active_rows(std::int64_t count);

  std::span<const BoundArgument> arguments_;
  std::vector<std::uint8_t> accepts_null_;
  std::vector<Steps> steps_;
  std::vector<SliceSource> sources_;
  std::vector<const UdfkitType*> types_;
  std::vector<const ArrowArray*> arrays_;
  Buffer active_rows_;
  UdfkitBatch batch_{};
};

}  // namespace udfkit::loader
