// What a host and its worker agree on. Both come from one build.
//
// Each message lies in shared memory, and its length goes through a socket. The host sends a
// request and waits for the reply. A reply starts with a status; after a failure come a row and a
// message.
#pragma once

#include <cstdint>

namespace udfkit::loader {

inline constexpr int worker_socket = 3;
inline constexpr int worker_memory = 4;

// In the worker's output, a line that starts with this and a digit is a log message of that level.
inline constexpr char log_mark = '\x1E';

// All but Load go on with the number of a bind.
enum class Request : std::uint8_t {
  Load,  // path, memory limit
  // class, name, settings, files, DISTINCT, slices, arguments -> result type, partial type, whether
  // it uses shared data
  Bind,
  Unbind,    // Ends its aggregate states too. -> the bytes of shared data that no bind uses
  Display,   // the arguments' texts -> text
  Release,   // instance
  Evaluate,  // instance, batch -> column, or slices
  Process,   // instance, wanted rows, whether a new batch follows -> table rows
  Close,     // instance, wanted rows -> table rows
  // These go on with the slots that are no longer used, and the slots to work on. A slot that is
  // new has an empty state.
  Iterate,           // batch
  Merge,             // partials
  Combine,           // source slots
  Measure,           // -> sizes
  TerminatePartial,  // -> column
  Terminate,         // -> column
};

// In place of a reply's length: the worker has finished some rows, so the time limit starts anew.
inline constexpr std::uint64_t progress_mark = ~std::uint64_t{0};

// Returns false if the other side is gone.
bool send_length(int socket, std::uint64_t length);

}  // namespace udfkit::loader
