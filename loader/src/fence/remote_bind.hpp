#pragma once

#include <span>
#include <utility>
#include <vector>

#include "fence/worker.hpp"

namespace udfkit::loader {

using Slots = std::vector<std::uint32_t>;
using SlotSpan = std::span<const std::uint32_t>;

// What the host holds in place of an aggregate's state.
struct StateHandle {
  std::uint32_t place = 0;  // Of its remote bind; 0 while it is empty and in no worker.
  std::uint32_t slot = 0;
  // Threads that only read a state may set this at the same time.
  std::atomic<bool> has_replicas = false;
};

// The numbers under which one worker keeps the states of one bind. Hold `mutex` to use it.
class SlotTable {
 public:
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  std::uint32_t take() {
    if (free_.empty()) return count_++;
    const std::uint32_t slot = free_.back();
    free_.pop_back();
    return slot;
  }
  void abandon(SlotSpan slots) { abandoned_.insert(abandoned_.end(), slots.begin(), slots.end()); }
  // An abandoned slot is free once the worker has heard of it.
  Slots take_abandoned() { return std::exchange(abandoned_, {}); }
  void free(SlotSpan slots) { free_.insert(free_.end(), slots.begin(), slots.end()); }

  // The slot here of a copy of a state that lies in another worker, or `none`.
  std::uint32_t& replica_of(std::uint32_t place, std::uint32_t slot) {
    if (place >= replicas_.size()) replicas_.resize(place + std::size_t{1});
    if (slot >= replicas_[place].size()) replicas_[place].resize(slot + std::size_t{1}, none);
    return replicas_[place][slot];
  }

  ShortMutex mutex;

 private:
  std::uint32_t count_ = 0;
  Slots free_;
  Slots abandoned_;
  std::vector<Slots> replicas_;  // By place, and then by the slot there.
};

// The bind in one worker.
struct RemoteBind {
  std::shared_ptr<Worker> worker;
  std::uint64_t number = 0;
  std::uint32_t place = 0;  // Among the remote binds of its function, from 1.
  SlotTable slots;
};

}  // namespace udfkit::loader
