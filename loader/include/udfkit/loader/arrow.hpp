// For an engine that speaks the Arrow C Data Interface. Safe on any thread.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "udfkit/loader/instances.hpp"

namespace udfkit::loader {

// For an Input whose strings or binaries are views.
inline constexpr ArrowSchema view_schema{"vz",    "",      nullptr, ARROW_FLAG_NULLABLE, 0, nullptr,
                                         nullptr, nullptr, nullptr};

// An argument's type, and the layout that its arrays come in. It keeps nothing of the original.
class ArrowType {
 public:
  // An Error names the cast to use if the ABI has no such type.
  explicit ArrowType(const ArrowSchema& schema, int depth = 0);
  ArrowType(const ArrowType&) = delete;

  const Type& type() const { return type_; }
  bool has_views() const { return format_[0] == 'v'; }
  Input input(const ArrowArray& array) const { return {&array, is_plain_ ? nullptr : &schema_}; }

  // Reads all of the array, and throws an Error if it breaks Arrow's rules for this type, or has
  // text that is not UTF-8. Arrow does not tell a buffer's size, so that stays unchecked.
  void validate(const ArrowArray& array) const;

 private:
  void validate_values(const ArrowArray& array) const;
  Type read_type(const ArrowSchema& schema) const;

  std::string format_;
  std::vector<std::unique_ptr<ArrowType>> children_;  // Or the dictionary.
  std::vector<ArrowSchema*> child_schemas_;
  ArrowSchema schema_{};
  Type type_;
  bool is_plain_;
};

// Whoever gets `out` calls its `release`, at any time and on any thread.
void export_type(const Type& type, ArrowSchema& out);
// `column` is the instance's last result. It is copied only if the instance cannot keep it.
void export_result(const ColumnView& column, const Instance& instance, ArrowArray& out);
// As a struct: the input rows as ints, NULL after close, and then the function's columns.
void export_rows(const TableRows& rows, const Instance& instance, ArrowArray& out);

}  // namespace udfkit::loader
