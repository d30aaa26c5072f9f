#pragma once

#include "udfkit/loader/host.hpp"

namespace udfkit::loader {

// Fills in what the host leaves to the environment.
HostOptions with_environment(HostOptions own);

}  // namespace udfkit::loader
