#include "support/descriptor.hpp"

#include <unistd.h>

#include <utility>

namespace udfkit::loader {

Descriptor::Descriptor(const std::function<int()>& open) {
  const ForkDelay delay;
  descriptor_ = open();
  if (is_open()) close_in_children(descriptor_);
}

Descriptor::Descriptor(Descriptor&& other) noexcept { *this = std::move(other); }

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(owning_process_, other.owning_process_);
  return *this;
}

Descriptor::~Descriptor() {
  if (!is_open()) return;
  const ForkDelay delay;
  keep_in_children(descriptor_);
  close(descriptor_);
}

}  // namespace udfkit::loader
