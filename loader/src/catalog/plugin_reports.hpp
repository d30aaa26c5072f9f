// The text of DESCRIBE PLUGIN, and of what an upgrade has changed. Neither runs any of a plugin,
// and both say what they can if its stored copy is damaged.
#pragma once

#include "catalog/help.hpp"

namespace udfkit::loader {

std::vector<std::string> describe_plugin(const std::string& name, const InstalledPlugin& plugin,
                                         Scope scope, Resources& resources);

// A line for each function that was added, removed, or changed in its kind or its signatures,
// and for a data file or a fence that is gone.
std::vector<std::string> report_changes(const PluginVersion& before, const PluginVersion& after,
                                        Resources& resources);

}  // namespace udfkit::loader
