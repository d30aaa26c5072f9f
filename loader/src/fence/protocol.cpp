#include "fence/protocol.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

namespace udfkit::loader {

bool send_length(int socket, std::uint64_t length) {
  return TEMP_FAILURE_RETRY(send(socket, &length, sizeof length, MSG_NOSIGNAL | MSG_DONTWAIT)) ==
         sizeof length;
}

}  // namespace udfkit::loader
