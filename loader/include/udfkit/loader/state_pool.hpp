// Owns aggregate states for an engine that may forget to destroy some. Safe on any thread.
#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <span>
#include <vector>

#include "udfkit/loader/function.hpp"

namespace udfkit::loader {

// A state stays at its address until it is destroyed, or the pool is.
class StatePool {
 public:
  explicit StatePool(const BoundFunction& function);
  StatePool(const StatePool&) = delete;
  StatePool& operator=(const StatePool&) = delete;
  ~StatePool();

  // Fills `states` with new, empty ones. `instance` is the calling thread's.
  void create(AggregateInstance& instance, std::span<void*> states);
  // Makes them empty again. After an Error they can only be destroyed.
  void reset(AggregateInstance& instance, States states);
  void destroy(AggregateInstance& instance, States states) noexcept;
  // For a thread that has no instance.
  void destroy(States states) noexcept;

 private:
  void take_slots(std::span<void*> slots);
  void end_lives(AggregateInstance& instance, States states) const noexcept;
  void give_back(States slots) noexcept;
  bool& is_live(void* slot) const { return static_cast<bool*>(slot)[layout_.size]; }

  const StateLayout layout_;

  std::mutex destroyer_mutex_;  // Guards destroyer_.
  std::unique_ptr<AggregateInstance> destroyer_;

  std::mutex mutex_;  // Guards all below.
  std::pmr::monotonic_buffer_resource memory_;
  std::vector<void*> slots_;  // Each is a state and then a flag for whether it is live.
  std::vector<void*> free_slots_;
};

}  // namespace udfkit::loader
