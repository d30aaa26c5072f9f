#include "support/fork.hpp"

#include <pthread.h>
#include <unistd.h>

#include <memory>
#include <vector>

namespace udfkit::loader {
namespace {

// A fork takes it to write. By default glibc lets readers pass a waiting writer, so delays nest.
pthread_rwlock_t fork_gate = PTHREAD_RWLOCK_INITIALIZER;
std::atomic<std::uint64_t> generation = 0;
ShortMutex bookkeeping;  // Guards the marks, and the renewal of each LongMutex.

// By descriptor. It is never destroyed, since a static object of the host's may own a descriptor.
std::vector<bool>& marks() {
  static auto* const is_closed_in_child = new std::vector<bool>();
  return *is_closed_in_child;
}

void start_child() {
  const pthread_rwlock_t unlocked = PTHREAD_RWLOCK_INITIALIZER;
  fork_gate = unlocked;
  ++generation;
  for (std::size_t descriptor = 0; descriptor < marks().size(); ++descriptor) {
    if (marks()[descriptor]) close(static_cast<int>(descriptor));
  }
  marks().clear();
}

[[gnu::constructor(101)]] void watch_forks() {
  marks();
  pthread_atfork([] { pthread_rwlock_wrlock(&fork_gate); },
                 [] { pthread_rwlock_unlock(&fork_gate); }, start_child);
}

void mark(int descriptor, bool is_closed_in_child) {
  const std::lock_guard lock(bookkeeping);
  const auto index = static_cast<std::size_t>(descriptor);
  if (index >= marks().size()) marks().resize(index + 1);
  marks()[index] = is_closed_in_child;
}

}  // namespace

std::uint64_t fork_generation() { return generation.load(std::memory_order_relaxed); }

ForkDelay::ForkDelay() { pthread_rwlock_rdlock(&fork_gate); }
ForkDelay::~ForkDelay() { pthread_rwlock_unlock(&fork_gate); }

void ShortMutex::lock() {
  pthread_rwlock_rdlock(&fork_gate);
  mutex_.lock();
}

void ShortMutex::unlock() {
  mutex_.unlock();
  pthread_rwlock_unlock(&fork_gate);
}

void LongMutex::lock() {
  if (generation_ != fork_generation()) {
    const std::lock_guard lock(bookkeeping);
    if (generation_ != fork_generation()) std::construct_at(&mutex_);
    generation_ = fork_generation();
  }
  mutex_.lock();
}

void close_in_children(int descriptor) { mark(descriptor, true); }
void keep_in_children(int descriptor) { mark(descriptor, false); }

}  // namespace udfkit::loader
