// The memory that a plugin writes one column of its result to, and the checks on what it wrote.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "udfkit/loader/array_node.hpp"
#include "udfkit/loader/buffer.hpp"

namespace udfkit::loader {

// An argument as the plugin saw it.
struct SliceSource {
  ColumnView column;
  bool outlives_call;  // Its long strings are the engine's own memory.
};

// What a result's slices may point into.
struct SliceSources {
  std::span<const SliceSource> arguments;
  const std::int32_t* input_rows = nullptr;  // Null when result row and input row are the same.
  bool are_left_to_host = false;
};

// Plugins can overwrite the UdfkitColumn, so the checks go by this class's own members.
class ResultColumn {
 public:
  // Hears by how many bytes a plugin makes a column grow, and may answer with a failure.
  using GrowthListener = std::function<UdfkitStatus(std::int64_t bytes)>;

  // Strings that lie `slice_depth` levels down are slices; -1 for none.
  ResultColumn(Type type, int slice_depth, const GrowthListener& listener);

  // Empties the column and makes room for `rows`.
  [[gnu::always_inline]] void reset(std::int64_t rows) {
    if (!children_.empty()) reset_children();
    validity_.as<std::uint64_t>()[0] = ~std::uint64_t{0};
    if (capacity_ > 64)
      std::memset(validity_.as<char>(), 0xFF, static_cast<std::size_t>(validity_.size()));
    values_.as<std::int32_t>()[0] = 0;
    abi_.byte_length = 0;
    if (rows > capacity_) grow_rows(rows);
  }

  UdfkitColumn& abi() { return abi_; }

  // Makes NULL each of the first `rows` rows whose bit in `kept` is clear.
  void keep_only(const std::uint64_t* kept, std::int64_t rows);

  // Checks the first `rows` rows and presents them. Throws an Error that says what is wrong.
  [[gnu::always_inline]] ColumnView finish(std::int64_t rows, const SliceSources& sources) {
    if (rows > capacity_) refuse_row_count(rows);
    if (uses_slices_) return finish_slices(rows, sources);
    if (has_values_to_check_) check_values(rows, sources);
    return {node_.set(rows, validity_.as<char>(), values_.as<char>(), bytes_.as<char>()), type_};
  }

  // A field of the struct that was finished last.
  ColumnView field(std::size_t index) const { return children_[index]->view(); }

 private:
  static UdfkitStatus reserve(UdfkitColumn* column, std::int64_t rows, std::int64_t bytes) noexcept;
  std::int64_t grow_rows(std::int64_t rows);
  std::int64_t grow_bytes(std::int64_t bytes);
  void reset_children();
  ColumnView view() const;
  void publish();

  bool has_offsets() const;
  [[noreturn, gnu::cold]] void refuse_row_count(std::int64_t rows) const;
  void check_values(std::int64_t rows, const SliceSources& sources);
  std::int64_t check_offsets(std::int64_t rows, std::int64_t limit);
  void check_text(std::int64_t rows, std::int64_t length);
  void check_decimals(std::int64_t rows);
  void finish_list(std::int64_t rows);
  ColumnView finish_slices(std::int64_t rows, const SliceSources& sources);
  void* resolve_slices(std::int64_t rows, std::string_view own, const SliceSources& sources);
  void copy_short_lived_slices(std::int64_t rows, const SliceSources& sources);

  Type type_;
  const UdfkitType* abi_type_ = &type_.abi();
  const bool has_values_to_check_ =
      type_.has_bytes() || type_.is_nested() || type_.id() == TypeId::Decimal;
  bool uses_slices_;
  const GrowthListener& listener_;
  std::int64_t capacity_ = 0;
  std::int64_t byte_capacity_ = 0;
  Buffer validity_;
  Buffer values_;
  Buffer bytes_;
  Buffer pointers_;
  const void* pointer_buffers_[4] = {};
  std::vector<std::unique_ptr<ResultColumn>> children_;
  std::vector<UdfkitColumn*> abi_children_;
  UdfkitColumn abi_{};
  ArrayNode node_;
};

}  // namespace udfkit::loader
