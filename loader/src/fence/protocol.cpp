#include "fence/protocol.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

namespace udfkit::loader {

Descriptor SharedMemory::create() {
  Descriptor file(memfd_create("udfkit-batches", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file.is_open() || ftruncate(file.get(), 2 * message_limit) != 0 ||
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
    fail_on_file("make", "shared memory for a worker");
  return file;
}

SharedMemory::SharedMemory(int descriptor, bool can_write_requests)
    : start_(static_cast<char*>(mmap(nullptr, 2 * message_limit, PROT_READ | PROT_WRITE,
                                     MAP_SHARED | MAP_NORESERVE, descriptor, 0))) {
  if (start_ == MAP_FAILED) fail_on_file("map", "shared memory for a worker");
  madvise(start_, 2 * message_limit, MADV_DONTDUMP);
  if (!can_write_requests) mprotect(start_, message_limit, PROT_READ);
}

SharedMemory::~SharedMemory() { munmap(start_, 2 * message_limit); }

void SharedMemory::shrink() const {
  constexpr std::size_t kept = std::size_t{4} << 20;
  for (const std::span<char> half : {requests(), replies()})
    madvise(half.data() + kept, half.size() - kept, MADV_REMOVE);
}

bool send_length(int socket, std::uint64_t length) {
  return TEMP_FAILURE_RETRY(send(socket, &length, sizeof length, MSG_NOSIGNAL | MSG_DONTWAIT)) ==
         sizeof length;
}

}  // namespace udfkit::loader
