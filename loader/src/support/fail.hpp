#pragma once

#include <fmt/format.h>

#include <utility>

#include "udfkit/loader/error.hpp"

namespace udfkit::loader {

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace udfkit::loader
