#pragma once

#include <optional>
#include <string>
#include <udfkit/sql_text/bytes.hpp>

#include "declare.hpp"

namespace hive {

// Keeps what was made from the last pattern or name, since the next row nearly always has the same.
template <class Compiled>
class LastCompiled {
 public:
  // The rest of the arguments go to the constructor, and must be the same each time.
  template <class... Context>
  Compiled& of(Text source, const Context&... context) {
    if (!compiled_ || !sql_text::is_same_text(source, source_)) [[unlikely]] {
      compiled_.emplace(source, context...);
      source_ = source;
    }
    return *compiled_;
  }

 private:
  std::string source_;
  std::optional<Compiled> compiled_;
};

}  // namespace hive
