#include "check/worker/stress.hpp"

#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

#include "data/batch_slicer.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/state_pool.hpp"

namespace udfkit::check {
namespace {

using namespace std::chrono_literals;

// A signal may still arrive after its timer is deleted.
std::atomic<CompetingThread*> current_competitor = nullptr;

std::chrono::nanoseconds time_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void run_once(const loader::BoundFunction& function, const loader::Batch& batch) try {
  if (function.info().kind == loader::FunctionKind::Scalar) {
    function.make_scalar()->evaluate(batch, 0);
  } else if (function.info().kind == loader::FunctionKind::Table) {
    function.make_table()->process(batch, batch.row_count);
  } else {
    const auto instance = function.make_aggregate();
    loader::StatePool pool(function);
    void* state = nullptr;
    pool.create(*instance, {&state, 1});
    instance->iterate(batch, {&state, 1});
  }
} catch (const std::exception&) {
  // Only the answers of the instance that it disturbs are checked.
}

// The signal would make a call such as poll fail. One that waits lets the other thread run anyway.
bool ever_waits(const loader::BoundFunction& function, const loader::Batch& batch) {
  constexpr std::int64_t tried_rows = 100;
  loader::BatchSlicer slicer;
  const loader::Batch head = slicer.slice(batch.arguments, 0, tried_rows);
  rusage before{};
  rusage after{};
  getrusage(RUSAGE_THREAD, &before);
  run_once(function, head);
  getrusage(RUSAGE_THREAD, &after);
  return after.ru_nvcsw != before.ru_nvcsw;
}

}  // namespace

CompetingThread::CompetingThread(const loader::BoundFunction& function, const loader::Batch& batch)
    : makes_stops_(!ever_waits(function, batch)),
      thread_([&function, &batch](const std::stop_token& stop) {
        while (!stop.stop_requested()) run_once(function, batch);
      }) {
  pthread_getcpuclockid(thread_.native_handle(), &thread_clock_);
  struct sigaction action {};
  action.sa_handler = on_timer;
  action.sa_flags = SA_RESTART;
  sigaction(SIGRTMIN, &action, nullptr);
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGRTMIN;
  event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
  if (timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a timer");
  deadline_ = time_on(CLOCK_MONOTONIC) + 250ms;
  current_competitor = this;
  yield_to_other_thread();
}

CompetingThread::~CompetingThread() {
  current_competitor = nullptr;
  timer_delete(timer_);
}

void CompetingThread::on_timer(int) {
  const int interrupted_errno = errno;
  if (CompetingThread* competitor = current_competitor) competitor->yield_to_other_thread();
  errno = interrupted_errno;
}

// The other thread may be waiting for a lock that this one holds, so a stop is short. The gaps
// grow, so that both a quick call and a slow one are stopped many times.
void CompetingThread::yield_to_other_thread() {
  const auto enough = time_on(thread_clock_) + 50us;
  const auto too_long = time_on(CLOCK_MONOTONIC) + 10ms;
  while (time_on(thread_clock_) < enough && time_on(CLOCK_MONOTONIC) < too_long)
    std::this_thread::sleep_for(20us);
  gap_ += gap_ / 16;
  if (!makes_stops_ || gap_ > 10ms || time_on(CLOCK_MONOTONIC) > deadline_) return;
  const itimerspec once{{}, {0, gap_.count()}};
  timer_settime(timer_, 0, &once, nullptr);
}

MovedStates::MovedStates(std::span<void*> states, loader::StateLayout layout) : size_(layout.size) {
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

}  // namespace udfkit::check
