// Names the function when a plugin that is not fenced ends the program.
#pragma once

namespace udfkit::tool {

void report_crashes();

// For HostOptions::on_plugin_code.
void note_running_function(const char* call_text);

}  // namespace udfkit::tool
