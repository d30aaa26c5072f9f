// The worker's side of the fence: it runs one plugin for a host, as fence/protocol.hpp describes.
#pragma once

#include "udfkit/loader/function.hpp"

namespace udfkit::loader {

// Another program than udfkit-worker can watch or disturb the calls that it serves. What a method
// returns lives until the call is over.
class CallObserver {
 public:
  virtual ~CallObserver() = default;

  // Before a call on these rows. An aggregate then gets them all at once.
  virtual std::shared_ptr<void> around_rows(const BoundFunction& function, const Batch& batch) = 0;
  // Before a call on these states, whose addresses it may change.
  virtual std::shared_ptr<void> around_states(std::span<void*> states, StateLayout layout) = 0;
};

// Serves the host until it is gone. Returns the program's exit status if there is no host.
int run_worker(CallObserver* observer = nullptr);

}  // namespace udfkit::loader
