// What the sessions of one host share.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "catalog/jars.hpp"
#include "udfkit/loader/host.hpp"

namespace udfkit::loader {

struct Host::Shared {
  explicit Shared(HostOptions options);

  Jar load_jar(std::string_view typed_source);

  const std::shared_ptr<spdlog::logger> logger;
  Store store;
  Plugins plugins{store};
  std::vector<Jar> auxiliary_jars;  // Fixed after construction.
};

}  // namespace udfkit::loader
