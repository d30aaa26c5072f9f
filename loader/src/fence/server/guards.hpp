// What keeps a worker within bounds, whatever its plugin does.
#pragma once

#include <cstddef>

namespace udfkit::loader {

// Drops what a new process keeps of its parent: the session, other descriptors and signal settings.
// In a session of its own it gets no Ctrl-C, and can be ended with all that it starts.
void part_from_host();

// Ends this process, and all that it has started, once the host is gone.
void follow_host();

// Past the limit, allocations fail.
void limit_memory(std::size_t bytes);

// Says so before a stack overflow ends the process, since the signal is that of any bad address.
void report_stack_overflow();

}  // namespace udfkit::loader
