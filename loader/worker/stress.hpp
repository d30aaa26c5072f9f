// What engines may do to a function, done at every call, for `udfkit check`.
#pragma once

#include <map>
#include <memory_resource>
#include <thread>

#include "udfkit/loader/function.hpp"

namespace udfkit::loader {

// Runs other instances on the batch, on another thread, until it is asked to stop.
std::jthread start_rival(const BoundFunction& function, const Batch& batch);

// While it lives, the states lie elsewhere, and their old places hold rubbish.
class MovedStates {
 public:
  MovedStates(std::span<void*> states, StateLayout layout);
  MovedStates(const MovedStates&) = delete;
  ~MovedStates();

 private:
  std::size_t size_;
  std::pmr::monotonic_buffer_resource memory_;
  std::map<void*, void*> new_places_;
};

}  // namespace udfkit::loader
