// The commands that look after a home.
#pragma once

#include "udfkit/loader/host.hpp"

namespace udfkit::tool {

void collect_garbage(const loader::Host& host);
void restore_metastore(const loader::Host& host);

}  // namespace udfkit::tool
