// The memory in which a host and its worker exchange messages.
#pragma once

#include <cstddef>
#include <span>

#include "support/descriptor.hpp"

namespace udfkit::loader {

// One half of the shared file. Only as much of it is mapped as the messages need, since a process
// may have a limit on its address space.
class MessageArea {
 public:
  MessageArea(int file, std::size_t half, int protection);
  MessageArea(const MessageArea&) = delete;
  ~MessageArea();

  // The largest message.
  std::size_t limit() const { return limit_; }
  // The start of at least so many bytes, up to the limit. It may move at each call.
  char* reserve(std::size_t size) {
    if (size > mapped_size_) grow(size);
    return start_;
  }
  // Gives back what only a very large message needed.
  void shrink();
  void hide_from_forks();

 private:
  void grow(std::size_t size);
  void remap(std::size_t size);

  std::size_t limit_;
  std::size_t mapped_size_;
  char* start_;
  OwningProcess owning_process_;
};

struct SharedMemory {
  enum class Side { Host, Worker };

  // Its pages cost nothing until they are used, and its size is sealed so that a worker cannot take
  // any away.
  static Descriptor create();

  SharedMemory(int file, Side side);

  MessageArea requests;
  MessageArea replies;
};

}  // namespace udfkit::loader
