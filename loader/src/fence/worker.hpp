// The host's end of one worker process, which runs one plugin. Safe on any thread: calls take
// turns.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>

#include "fence/protocol.hpp"
#include "fence/wire.hpp"
#include "udfkit/loader/error.hpp"

namespace spdlog {
class logger;
}

namespace udfkit::loader {

// On whose behalf a request is made, and how long it may take.
struct RequestOptions {
  std::string name;  // It starts each error and each line of the log.
  std::chrono::duration<double> time_limit{};
  std::function<bool()> is_cancelled = nullptr;
};

// The worker is gone, and all that it held.
class WorkerLost : public Error {
 public:
  using Error::Error;
};

class WorkerTimedOut : public WorkerLost {
 public:
  using WorkerLost::WorkerLost;
};

// The shared data that a worker keeps for later binds, and what all idle workers may keep together.
struct KeptData {
  std::size_t bytes = 0;
  std::size_t budget = 0;
};

class Worker {
 public:
  using Write = std::function<void(WireWriter&)>;
  using Read = std::function<void(WireReader&)>;

  Worker(const std::filesystem::path& program, std::shared_ptr<spdlog::logger> logger,
         std::size_t memory_limit);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  // An Error of the plugin's leaves the worker usable. One from `read` ends it.
  void call(const RequestOptions& options, Request request, const Write& write,
            const Read& read = nullptr);

  // It serves the process that this one was forked from. It is not alive here, and is left alone.
  bool is_inherited() const { return owning_process_.is_inherited(); }
  // It is known to be of no more use here. Cheaper than is_alive, which asks the system.
  bool is_lost() const { return is_lost_ || is_inherited(); }
  bool is_alive();
  // Before it waits for other work.
  void rest();
  KeptData kept_data() const { return {kept_bytes_, kept_budget_}; }
  void note_kept_data(KeptData kept) {
    kept_bytes_ = kept.bytes;
    kept_budget_ = kept.budget;
  }

 private:
  struct Process {
    pid_t id;
    Descriptor socket;
    Descriptor output;
    std::unique_ptr<SharedMemory> memory;
  };

  static Process spawn(const std::filesystem::path& program);
  std::uint64_t await_reply(const RequestOptions& options);
  bool is_cancelled(const RequestOptions& options);
  bool has_ended() const;
  void log_output(const RequestOptions& options);
  // Returns how it ended.
  std::string stop();
  [[noreturn]] void lose(const RequestOptions& options, const std::string& cause,
                         UdfkitStatus status = status_lost);
  std::string memory_advice() const;

  const std::shared_ptr<spdlog::logger> logger_;
  const std::size_t memory_limit_;
  const OwningProcess owning_process_;
  std::atomic<std::size_t> kept_bytes_ = 0;
  std::atomic<std::size_t> kept_budget_ = 0;
  std::mutex mutex_;  // Guards all below.
  std::optional<Process> process_;
  std::atomic<bool> is_lost_ = false;
  std::chrono::steady_clock::time_point last_asked_;
  std::string fate_;
  std::string unfinished_line_;
  std::string last_line_;
};

}  // namespace udfkit::loader
