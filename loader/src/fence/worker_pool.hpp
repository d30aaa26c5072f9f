// Which worker serves whom. Both classes are safe on any thread.
#pragma once

#include <list>
#include <map>
#include <thread>

#include "fence/worker.hpp"
#include "plugins/plugin.hpp"

namespace udfkit::loader {

struct FenceLimits {
  explicit FenceLimits(const std::map<std::string, std::string>& settings);

  std::chrono::duration<double> time;
  std::size_t memory;
};

// A host's idle workers.
class WorkerPool : public std::enable_shared_from_this<WorkerPool> {
 public:
  WorkerPool(std::filesystem::path program, std::shared_ptr<spdlog::logger> logger)
      : program_(std::move(program)), logger_(std::move(logger)) {}

  // A new one that has loaded the plugin. The options' name starts each error.
  std::unique_ptr<Worker> start(const Plugin& plugin, std::size_t memory_limit,
                                const RequestOptions& options) const;
  // It comes back here with its last owner.
  std::shared_ptr<Worker> lend(const Plugin& plugin, std::size_t memory_limit,
                               const RequestOptions& options);

 private:
  using Key = std::pair<std::string, std::size_t>;

  // The worker first opens the libraries of `runtime`.
  std::unique_ptr<Worker> start_with(const std::vector<std::string>& runtime, const Plugin& plugin,
                                     std::size_t memory_limit, const RequestOptions& options) const;
  std::unique_ptr<Worker> take_idle(const Key& key);
  void take_back(const Key& key, std::unique_ptr<Worker> worker);

  const std::filesystem::path program_;
  const std::shared_ptr<spdlog::logger> logger_;
  ShortMutex mutex_;  // Guards idle_, whose first is the latest.
  std::list<std::pair<Key, std::unique_ptr<Worker>>> idle_;
};

// The workers that one session is using: for each plugin, one a thread. No other session shares
// them, so none is hurt by their end.
class SessionWorkers {
 public:
  explicit SessionWorkers(std::shared_ptr<WorkerPool> pool) : pool_(std::move(pool)) {}

  std::shared_ptr<Worker> worker_of_this_thread(const Plugin& plugin, std::size_t memory_limit,
                                                const RequestOptions& options);

 private:
  struct Assignment {
    const Plugin* plugin;
    std::size_t memory_limit;
    std::thread::id thread;
    std::weak_ptr<Worker> worker;
  };

  const std::shared_ptr<WorkerPool> pool_;
  ShortMutex mutex_;  // Guards assignments_.
  std::vector<Assignment> assignments_;
};

}  // namespace udfkit::loader
