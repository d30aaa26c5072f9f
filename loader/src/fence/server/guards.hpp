// What keeps a worker within bounds, whatever its plugin does.
#pragma once

#include <cstddef>

namespace udfkit::loader {

// Ends this process, and all that it has started, once the host is gone.
void follow_host();

// Past the limit, allocations fail.
void limit_memory(std::size_t bytes);

// Says so before a stack overflow ends the process, since the signal is that of any bad address.
void report_stack_overflow();

}  // namespace udfkit::loader
