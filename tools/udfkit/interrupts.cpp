#include "interrupts.hpp"

#include <atomic>
#include <csignal>

namespace udfkit::tool {
namespace {

std::atomic<int> interrupts = 0;

void on_interrupt(int) {
  constexpr int to_give_up = 3;
  if (++interrupts < to_give_up) return;
  std::signal(SIGINT, SIG_DFL);
  std::raise(SIGINT);
}

}  // namespace

Interruptible::Interruptible() : earlier_handler_(std::signal(SIGINT, on_interrupt)) {}

Interruptible::~Interruptible() {
  std::signal(SIGINT, earlier_handler_);
  interrupts = 0;
}

bool is_interrupted() { return interrupts > 0; }

}  // namespace udfkit::tool
