// Carries out the implicit conversions that call/overloads.hpp allows.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "udfkit/loader/array_node.hpp"
#include "udfkit/loader/buffer.hpp"

namespace udfkit::loader {

class Converter {
 public:
  using Matters = std::function<bool(std::int64_t row)>;

  explicit Converter(Type target);

  // Valid until the next call, and while `source` is. A value out of the target's range is an Error
  // with its row, if that row matters.
  const ArrowArray& convert(const ColumnView& source, const Matters& matters);

 private:
  const ArrowArray& all_null(std::int64_t count);
  const ArrowArray& to_string(const ColumnView& source);
  const ArrowArray& from_string(const ColumnView& source);
  template <class To, class Parse>
  const ArrowArray& parse_each(const ColumnView& source, Parse parse);
  const ArrowArray& convert_children(const ColumnView& source, const Matters& matters);
  template <class From>
  const ArrowArray& from_number(const ColumnView& source, const Matters& matters);
  template <class To, class From, class Convert>
  const ArrowArray& convert_each(const ColumnView& source, const Matters& matters,
                                 Convert convert_one);

  Type target_;
  ArrayNode node_;
  std::vector<std::unique_ptr<Converter>> children_;
  Buffer validity_;
  Buffer values_;
  std::string bytes_;
};

}  // namespace udfkit::loader
