// The one exception that the loader throws, apart from std::bad_alloc.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include "udfkit/abi.h"

namespace udfkit::loader {

// Statuses beyond the ABI's, for what a plugin does not report but commits.
inline constexpr UdfkitStatus status_malformed = 100;  // Its result breaks the ABI's rules.
inline constexpr UdfkitStatus status_lost = 101;       // Its worker crashed, or took too long.

// Its message is meant for the person who wrote the statement.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, UdfkitStatus status = UDFKIT_FAILED,
                 std::optional<std::int64_t> row = std::nullopt)
      : std::runtime_error(message), status_(status), row_(row) {}

  UdfkitStatus status() const { return status_; }
  // The row of the batch at fault, if one is.
  std::optional<std::int64_t> row() const { return row_; }

 private:
  UdfkitStatus status_;
  std::optional<std::int64_t> row_;
};

}  // namespace udfkit::loader
