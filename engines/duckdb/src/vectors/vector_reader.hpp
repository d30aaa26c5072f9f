// Presents DuckDB's vectors as Arrow arrays, without copying where the layouts agree.
#pragma once

#include <duckdb/common/types/vector.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "udfkit/loader/array_node.hpp"
#include "udfkit/loader/buffer.hpp"

namespace udfkit::duck {

using duckdb::idx_t;

class VectorReader {
 public:
  VectorReader(loader::Type type, bool uses_views);

  // Valid until the next call, and while the vector is. A constant vector gives one row.
  loader::Input read(duckdb::Vector& vector, idx_t count);
  // Of the last array that was read.
  loader::ColumnView view() const;

 private:
  // Flat data, and which of its rows to take.
  struct Source {
    duckdb::Vector* vector;
    const std::uint8_t* data;
    const duckdb::ValidityMask* validity;
    const duckdb::sel_t* selection;  // Null for the first `count`.
    idx_t count;

    idx_t row(idx_t index) const { return selection != nullptr ? selection[index] : index; }
  };

  const ArrowArray& take(const Source& source);
  const ArrowArray& take_flat(duckdb::Vector& vector, const duckdb::sel_t* selection, idx_t count);
  const void* take_validity(const Source& source);
  const void* take_booleans(const Source& source);
  const void* take_fixed(const Source& source);
  template <class From, class To = From>
  const void* take_values(const Source& source);
  const ArrowArray& take_views(const Source& source, const void* validity);
  const ArrowArray& take_strings(const Source& source, const void* validity);
  const ArrowArray& take_lists(const Source& source, const void* validity);
  void take_fields(duckdb::Vector& vector, const duckdb::sel_t* selection, idx_t count);

  loader::Type type_;
  bool uses_views_;
  loader::ArrayNode node_;
  std::vector<std::unique_ptr<VectorReader>> children_;
  std::optional<duckdb::Vector> flattened_;
  duckdb::UnifiedVectorFormat format_;
  loader::Buffer validity_;
  loader::Buffer values_;
  loader::Buffer bytes_;
  std::vector<duckdb::sel_t> child_rows_;
  std::vector<const void*> view_buffers_;
};

}  // namespace udfkit::duck
