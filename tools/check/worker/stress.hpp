// What engines may do to a function, done at every call, for `udfkit check`.
#pragma once

#include <chrono>
#include <ctime>
#include <map>
#include <memory_resource>
#include <thread>

#include "udfkit/loader/function.hpp"

namespace udfkit::check {

// While it lives, other instances run on the batch on another thread. A busy machine seldom runs
// two threads at once, so a timer stops this one in mid-call, again and again, to let the other
// run.
class CompetingThread {
 public:
  // On a smaller batch a cheap function is done before the first stop.
  static constexpr std::int64_t fewest_rows = 1000;

  CompetingThread(const loader::BoundFunction& function, const loader::Batch& batch);
  CompetingThread(const CompetingThread&) = delete;
  ~CompetingThread();

 private:
  static void on_timer(int);
  void yield_to_other_thread();

  const bool makes_stops_;
  std::jthread thread_;
  clockid_t thread_clock_{};
  timer_t timer_{};
  std::chrono::nanoseconds gap_ = std::chrono::microseconds(10);
  std::chrono::nanoseconds deadline_{};
};

// While it lives, the states lie elsewhere, and their old places hold rubbish.
class MovedStates {
 public:
  MovedStates(std::span<void*> states, loader::StateLayout layout);
  MovedStates(const MovedStates&) = delete;
  ~MovedStates();

 private:
  std::size_t size_;
  std::pmr::monotonic_buffer_resource memory_;
  std::map<void*, void*> new_places_;
};

}  // namespace udfkit::check
