// Carries out the implicit conversions that bind/overloads.hpp allows.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "udfkit/loader/array_node.hpp"
#include "udfkit/loader/buffer.hpp"

namespace udfkit::loader {

class Converter {
 public:
  explicit Converter(Type target);

  // Valid until the next call, and while `source` is. A value out of the target's range is an Error
  // with its row.
  const ArrowArray& convert(const ColumnView& source);

 private:
  const ArrowArray& all_null(std::int64_t count);
  const ArrowArray& to_string(const ColumnView& source);
  const ArrowArray& parse_doubles(const ColumnView& source);
  const ArrowArray& convert_children(const ColumnView& source);
  template <class From>
  const ArrowArray& from_number(const ColumnView& source);
  template <class To, class From, class Convert>
  const ArrowArray& convert_each(const ColumnView& source, Convert convert_one);

  Type target_;
  ArrayNode node_;
  std::vector<std::unique_ptr<Converter>> children_;
  Buffer validity_;
  Buffer values_;
  std::string bytes_;
};

}  // namespace udfkit::loader
