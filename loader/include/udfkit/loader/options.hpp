// The options that every host takes, by name and as text. Safe on any thread.
//
// Each Host also reads them from the environment, where `home` is UDFKIT_HOME, and so on. What the
// host sets comes first, but it cannot switch off `fenced` or `forbids_loading`. The two allow
// lists count as one option.
#pragma once

#include <string_view>

#include "udfkit/loader/host.hpp"

namespace udfkit::loader {

// A list has commas between its items, and a switch is true or false. An unknown name or a bad
// value is an Error, since an option that is ignored could be one that limits what is loaded.
void set_option(HostOptions& options, std::string_view name, std::string_view value);

}  // namespace udfkit::loader
