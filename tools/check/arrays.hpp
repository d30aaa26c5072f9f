// Arrow arrays in every layout that an engine may bring, from values written as JSON. A map is an
// array of [key, value] pairs, a struct an array of its fields, and a decimal its unscaled value.
#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <random>
#include <string>
#include <vector>

#include "udfkit/loader/column.hpp"

namespace udfkit::check {

using Json = nlohmann::json;

struct Layout {
  int offset = 0;  // At every level.
  bool is_large = false;
  bool has_views = false;
  bool is_dictionary = false;
};

class Array {
 public:
  Array(const loader::Type& type, const Json& values, Layout layout = {});
  Array(const Array&) = delete;

  loader::Input input() const { return {&array_, &schema_}; }
  // Only in the default layout.
  loader::ColumnView view(const loader::Type& type) const { return {array_, type}; }

 private:
  void build(const loader::Type& type, const Json& rows, Layout layout);
  void build_strings(const Json& rows, Layout layout);
  void build_lists(const loader::Type& type, const Json& rows, Layout layout);
  void add_offsets(const std::vector<std::int64_t>& offsets, bool is_large);
  void add_child(const loader::Type& type, const Json& values, Layout layout);

  std::string format_ = "?";
  std::vector<std::string> buffers_;
  std::vector<const void*> buffer_pointers_;
  std::vector<std::unique_ptr<Array>> children_;
  std::vector<ArrowArray*> child_arrays_;
  std::vector<ArrowSchema*> child_schemas_;
  ArrowArray array_{};
  ArrowSchema schema_{};
};

Json to_json(const loader::ColumnView& column);

}  // namespace udfkit::check
