#pragma once

#include <functional>

#include "support/fork.hpp"

namespace udfkit::loader {

// An open file of this process alone. In the child of a fork it is closed, and its locks with it.
class Descriptor {
 public:
  Descriptor() = default;
  // `open` returns the descriptor, or -1 with errno set.
  explicit Descriptor(const std::function<int()>& open);
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return owning_process_.is_inherited() ? -1 : descriptor_; }
  bool is_open() const { return get() >= 0; }

 private:
  int descriptor_ = -1;
  OwningProcess owning_process_;
};

}  // namespace udfkit::loader
