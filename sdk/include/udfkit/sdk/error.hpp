// Failing a call. Any exception that leaves a function fails its statement; these add a status.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <new>
#include <string>
#include <utility>

#include "udfkit/abi.h"
#include "udfkit/sql_text/writing.hpp"

namespace udfkit {

class Error : public std::exception {
 public:
  explicit Error(std::string message, UdfkitStatus status = UDFKIT_FAILED)
      : message_(std::move(message)), status_(status) {}

  const char* what() const noexcept override { return message_.c_str(); }
  UdfkitStatus status() const { return status_; }

 private:
  std::string message_;
  UdfkitStatus status_;
};

// Refuses one argument, counted from 0. The message continues "argument N ...".
class ArgumentError : public Error {
 public:
  ArgumentError(std::size_t argument, std::string message)
      : Error(std::move(message), UDFKIT_BAD_ARGUMENT), argument_(argument) {}

  std::size_t argument() const { return argument_; }

 private:
  std::size_t argument_;
};

namespace detail {

inline std::string digits(std::size_t number) {
  std::string text;
  sql_text::append_integer(text, static_cast<std::int64_t>(number));
  return text;
}

// Keeps the wording of an error out of a function that runs for each row, so that this is inlined.
template <class Message>
[[noreturn, gnu::noinline, gnu::cold]] void refuse(Message message,
                                                   UdfkitStatus status = UDFKIT_FAILED) {
  throw Error(message(), status);
}

inline UdfkitStatus report(UdfkitError& error, UdfkitStatus status, const char* message) {
  const std::size_t length = strnlen(message, error.message_capacity - 1);
  std::memcpy(error.message, message, length);
  error.message[length] = '\0';
  return status;
}

inline UdfkitStatus report_current_exception(UdfkitError& error) noexcept {
  try {
    throw;
  } catch (const ArgumentError& refusal) {
    error.argument = static_cast<std::int64_t>(refusal.argument());
    return report(error, refusal.status(), refusal.what());
  } catch (const Error& failure) {
    return report(error, failure.status(), failure.what());
  } catch (const std::bad_alloc&) {
    return UDFKIT_OUT_OF_MEMORY;
  } catch (const std::exception& failure) {
    return report(error, UDFKIT_FAILED, failure.what());
  } catch (...) {
    return report(error, UDFKIT_FAILED, "threw an exception that is no std::exception");
  }
}

template <class Action>
UdfkitStatus guarded(UdfkitError& error, Action action) noexcept {
  try {
    return action();
  } catch (...) {
    return report_current_exception(error);
  }
}

// The host words the message for a status that it returned itself.
inline void check_host_status(UdfkitStatus status) {
  if (status != UDFKIT_OK) refuse([] { return ""; }, status);
}

}  // namespace detail
}  // namespace udfkit
