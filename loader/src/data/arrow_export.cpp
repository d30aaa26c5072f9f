// Each level of an exported array holds the memory itself, since Arrow lets a child be moved out.
#include "udfkit/loader/arrow.hpp"
#include "udfkit/loader/builder.hpp"

namespace udfkit::loader {
namespace {

struct ExportedArray {
  ~ExportedArray() {
    for (ArrowArray& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  void hand_to(ArrowArray& out) {
    for (ArrowArray& child : children) child_pointers.push_back(&child);
    out.n_children = std::ssize(children);
    out.children = child_pointers.data();
    out.private_data = this;
    out.release = [](ArrowArray* array) {
      delete static_cast<ExportedArray*>(array->private_data);
      array->release = nullptr;
    };
  }

  std::shared_ptr<const void> memory;
  std::vector<ArrowArray> children;
  std::vector<ArrowArray*> child_pointers;
};

void export_array(const ArrowArray& array, std::shared_ptr<const void> memory, ArrowArray& out) {
  auto owner = std::make_unique<ExportedArray>();
  owner->children.resize(static_cast<std::size_t>(array.n_children));
  for (std::size_t index = 0; index < owner->children.size(); ++index)
    export_array(*array.children[index], memory, owner->children[index]);
  owner->memory = std::move(memory);
  out = array;
  owner.release()->hand_to(out);
}

}  // namespace

void export_result(const ColumnView& column, const Instance& instance, ArrowArray& out) {
  if (column.strings() == ColumnView::Strings::Offsets) {
    if (auto memory = instance.keep_result())
      return export_array(column.array(), std::move(memory), out);
  }
  const auto copy = std::make_shared<ColumnBuilder>(column.type());
  for (std::int64_t row = 0; row < column.size(); ++row) copy->add(column, row);
  export_array(copy->finish(), copy, out);
}

void export_rows(const TableRows& rows, const Instance& instance, ArrowArray& out) {
  static const void* no_nulls[] = {nullptr};
  auto owner = std::make_unique<ExportedArray>();
  owner->children.resize(rows.columns.size() + 1);
  const auto input_rows = std::make_shared<ColumnBuilder>(Type(TypeId::Int));
  for (const std::int32_t row : rows.input_rows) input_rows->add_integer(row);
  while (input_rows->size() < rows.row_count) input_rows->add_null();
  export_array(input_rows->finish(), input_rows, owner->children[0]);
  for (std::size_t index = 0; index < rows.columns.size(); ++index)
    export_result(rows.columns[index], instance, owner->children[index + 1]);
  out = {};
  out.length = rows.row_count;
  out.n_buffers = 1;
  out.buffers = no_nulls;
  owner.release()->hand_to(out);
}

}  // namespace udfkit::loader
