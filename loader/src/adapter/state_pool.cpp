#include "udfkit/loader/state_pool.hpp"

#include <utility>

#include "support/fork.hpp"

namespace udfkit::loader {

StatePool::StatePool(const BoundFunction& function)
    : layout_(function.state_layout()), destroyer_(function.make_aggregate()) {}

StatePool::~StatePool() {
  std::erase_if(slots_, [this](void* slot) { return !is_live(slot); });
  destroyer_->destroy_states(slots_);
}

void StatePool::create(AggregateInstance& instance, std::span<void*> states) {
  take_slots(states);
  try {
    instance.create_states(states);
  } catch (...) {
    give_back(states);
    throw;
  }
  for (void* state : states) is_live(state) = true;
}

void StatePool::reset(AggregateInstance& instance, States states) {
  end_lives(instance, states);
  instance.create_states(states);
  for (void* state : states) is_live(state) = true;
}

void StatePool::destroy(AggregateInstance& instance, States states) noexcept {
  end_lives(instance, states);
  give_back(states);
}

void StatePool::destroy(States states) noexcept {
  const std::lock_guard lock(destroyer_mutex_);
  destroy(*destroyer_, states);
}

// It skips the states whose reset has failed.
void StatePool::end_lives(AggregateInstance& instance, States states) const noexcept {
  for (auto first = states.begin(); first != states.end();) {
    auto end = first;
    while (end != states.end() && std::exchange(is_live(*end), false)) ++end;
    if (end != first) instance.destroy_states({first, end});
    first = end == states.end() ? end : end + 1;
  }
}

void StatePool::take_slots(std::span<void*> slots) {
  const ForkDelay delay;
  const std::lock_guard lock(mutex_);
  for (void*& slot : slots) {
    if (free_slots_.empty()) {
      slot = memory_.allocate(layout_.size + sizeof(bool), layout_.alignment);
      is_live(slot) = false;
      slots_.push_back(slot);
      free_slots_.reserve(slots_.capacity());  // So that give_back cannot fail.
    } else {
      slot = free_slots_.back();
      free_slots_.pop_back();
    }
  }
}

void StatePool::give_back(States slots) noexcept {
  const ForkDelay delay;
  const std::lock_guard lock(mutex_);
  free_slots_.insert(free_slots_.end(), slots.begin(), slots.end());
}

}  // namespace udfkit::loader
