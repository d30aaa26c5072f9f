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

  // The same error, with "subject: " before its message.
  Error about(const std::string& subject) const {
    return Error(subject + ": " + what(), status_, row_);
  }

  // The same error, with "argument N " before its message. `index` counts from 0.
  Error about_argument(std::size_t index) const {
    return Error("argument " + std::to_string(index + 1) + " " + what(), status_, row_);
  }

 private:
  UdfkitStatus status_;
  std::optional<std::int64_t> row_;
};

// Runs `work`. If that fails, the message names the function and the argument.
template <class Work>
decltype(auto) for_argument(const std::string& function, std::size_t index, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw error.about_argument(index).about(function);
  }
}

}  // namespace udfkit::loader
