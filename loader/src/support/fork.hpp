// What keeps the loader right in the child of a fork. The child has only the thread that forked,
// and must not use or keep what its parent holds.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

namespace udfkit::loader {

// It differs between a process and each of its descendants.
std::uint64_t fork_generation();

// Remembers in which process something was made.
class OwningProcess {
 public:
  bool is_inherited() const { return generation_ != fork_generation(); }

 private:
  std::uint64_t generation_ = fork_generation();
};

// While one lives, a fork on another thread waits, so that no child sees half of a change. It must
// not live while a plugin's or an engine's code runs, or a log: that code may wait for the thread
// that forks.
class ForkDelay {
 public:
  ForkDelay();
  ForkDelay(const ForkDelay&) = delete;
  ~ForkDelay();
};

// The one of its type. It is never destroyed, since a thread may still use it at exit.
template <class T>
T& process_wide() {
  const ForkDelay delay;  // A child would wait for ever for a first use on another thread.
  static T* const only = new T();
  return *only;
}

// For short work of the loader's own. It delays forks, so no child finds it locked.
class ShortMutex {
 public:
  void lock();
  void unlock();

 private:
  std::mutex mutex_;
};

// For work that may wait or run others' code. A child finds it unlocked, so change what it guards
// only under a ForkDelay.
class LongMutex {
 public:
  void lock();
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
  std::atomic<std::uint64_t> generation_ = fork_generation();
};

// A child closes these descriptors before it runs anything else. Open one and mark it, or unmark
// one and close it, under one ForkDelay.
void close_in_children(int descriptor);
void keep_in_children(int descriptor);

}  // namespace udfkit::loader
