// udfkit-check-worker: a worker that runs a second instance beside each large call, and moves
// aggregate states around each call. Only `udfkit check` starts it.
#include "check/worker/stress.hpp"
#include "fence/server/server.hpp"

namespace udfkit::check {
namespace {

class Stress final : public loader::CallObserver {
  std::shared_ptr<void> around_rows(const loader::BoundFunction& function,
                                    const loader::Batch& batch) override {
    if (batch.row_count < CompetingThread::fewest_rows) return nullptr;
    return std::make_shared<CompetingThread>(function, batch);
  }

  std::shared_ptr<void> around_states(std::span<void*> states,
                                      loader::StateLayout layout) override {
    return std::make_shared<MovedStates>(states, layout);
  }
};

}  // namespace
}  // namespace udfkit::check

int main() {
  udfkit::check::Stress stress;
  return udfkit::loader::run_worker(&stress);
}
