// What stands behind the C API's handles, and how its functions fail.
#pragma once

#include "udfkit/host.h"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/host.hpp"

struct UdfkitHome {
  udfkit::loader::Host host;
};

struct UdfkitSession {
  std::shared_ptr<udfkit::loader::Session> session;
};

namespace udfkit::capi {

struct Found : UdfkitFound {
  loader::Function function;
  std::shared_ptr<const std::filesystem::path> plugin_file;
  std::vector<const char*> file_list;
  std::vector<const char*> setting_list;
};

// Of the exception that is being handled.
const UdfkitFailure* current_failure() noexcept;

template <class Work>
const UdfkitFailure* guarded(Work work) noexcept {
  try {
    work();
    return nullptr;
  } catch (...) {
    return current_failure();
  }
}

}  // namespace udfkit::capi
