#include "stress.hpp"

#include <atomic>
#include <cstring>

#include "udfkit/loader/error.hpp"
#include "udfkit/loader/state_pool.hpp"

namespace udfkit::loader {
namespace {

void run_once(const BoundFunction& function, const Batch& batch) try {
  if (function.info().kind == FunctionKind::Scalar) {
    function.make_scalar()->evaluate(batch, 0);
  } else if (function.info().kind == FunctionKind::Table) {
    function.make_table()->process(batch, batch.row_count);
  } else {
    const auto instance = function.make_aggregate();
    StatePool pool(function);
    void* state = nullptr;
    pool.create(*instance, {&state, 1});
    instance->iterate(batch, {&state, 1});
  }
} catch (const std::exception&) {
  // Only the answers of the instance that it disturbs are checked.
}

}  // namespace

std::jthread start_rival(const BoundFunction& function, const Batch& batch) {
  // On a small batch the two would seldom meet.
  if (batch.row_count < 1000) return {};
  std::atomic<bool> has_started = false;
  std::jthread rival([&](const std::stop_token& stop) {
    for (has_started = true; !stop.stop_requested();) run_once(function, batch);
  });
  while (!has_started) {
  }
  return rival;
}

MovedStates::MovedStates(std::span<void*> states, StateLayout layout) : size_(layout.size) {
  for (void*& state : states) {
    void*& place = new_places_[state];
    if (place == nullptr) {
      place = std::memcpy(memory_.allocate(size_, layout.alignment), state, size_);
      std::memset(state, 0xA5, size_);
    }
    state = place;
  }
}

MovedStates::~MovedStates() {
  for (const auto& [old_place, place] : new_places_) std::memcpy(old_place, place, size_);
}

}  // namespace udfkit::loader
