#pragma once

#include <memory>

#include "support/fork.hpp"

namespace udfkit::loader {

// The state that lookups see for as long as anybody holds it; see Session::hold_catalog. Used by
// one thread at a time.
template <class State>
class Held {
 public:
  using Pointer = std::shared_ptr<const State>;

  Held() = default;
  // A copy starts free, so that a hold on it does not prolong one on the original.
  Held(const Held&) {}
  Held& operator=(const Held&) = delete;

  // Null unless a state is held.
  Pointer get() const {
    const auto held = held_.lock();
    return held ? *held : nullptr;
  }

  // If a state is held already, the answer holds that one.
  std::shared_ptr<const void> hold(Pointer state) {
    if (auto earlier = held_.lock()) return earlier;
    auto held = std::make_shared<const Pointer>(std::move(state));
    const ForkDelay delay;
    held_ = held;
    return held;
  }

 private:
  std::weak_ptr<const Pointer> held_;
};

}  // namespace udfkit::loader
