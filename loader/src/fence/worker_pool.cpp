#include "fence/worker_pool.hpp"

#include <algorithm>

#include "plugins/pinned_libraries.hpp"
#include "support/settings.hpp"

namespace udfkit::loader {
namespace {

std::size_t most_workers() { return std::max(8U, std::thread::hardware_concurrency()); }

double default_memory_mib() { return std::min(4096.0, physical_memory_mib() / 4); }

}  // namespace

FenceLimits::FenceLimits(const std::map<std::string, std::string>& settings)
    : time(positive_setting(settings, "udfkit.fence.timeout", "seconds", 60)),
      memory(static_cast<std::size_t>(
                 positive_setting(settings, "udfkit.fence.memory", "MiB", default_memory_mib()))
             << 20) {}

std::unique_ptr<Worker> WorkerPool::start(const Plugin& plugin, std::size_t memory_limit,
                                          const RequestOptions& options) const {
  try {
    return start_with({}, plugin, memory_limit, options);
  } catch (const WorkerLost&) {
    throw;
  } catch (const Error& error) {
    // The host may have a newer libstdc++ than the system, as a release's shell and conda's Python
    // do. What would load in the host must load in a worker too.
    const std::vector<std::string> runtime = own_cpp_runtime(plugin.libraries());
    if (runtime.empty() || error.status() == UDFKIT_CANCELLED) throw;
    return start_with(runtime, plugin, memory_limit, options);
  }
}

std::unique_ptr<Worker> WorkerPool::start_with(const std::vector<std::string>& runtime,
                                               const Plugin& plugin, std::size_t memory_limit,
                                               const RequestOptions& options) const {
  std::vector<SharedObjectPointer> objects = plugin.libraries();
  objects.push_back(plugin.object());
  std::vector<Lease> files;
  for (const SharedObjectPointer& object : objects) files.push_back(object->file());
  auto worker = std::make_unique<Worker>(program_, logger_, memory_limit);
  // A short limit is meant for calls, not for a busy machine's start of a process.
  const RequestOptions loading{options.name,
                               std::max(options.time_limit, decltype(options.time_limit)(5)),
                               options.is_cancelled};
  worker->call(loading, Request::Load, [&](WireWriter& request) {
    request.put_bytes(options.name);
    request.put(runtime.size());
    for (const std::string& file : runtime) request.put_bytes(file);
    request.put(objects.size());
    for (std::size_t index = 0; index < objects.size(); ++index) {
      request.put_bytes(files[index]->path.string());
      request.put_bytes(objects[index]->digest);
    }
    request.put(memory_limit);
  });
  return worker;
}

std::shared_ptr<Worker> WorkerPool::lend(const Plugin& plugin, std::size_t memory_limit,
                                         const RequestOptions& options) {
  const Key key{plugin.identity(), memory_limit};
  std::unique_ptr<Worker> worker = take_idle(key);
  if (!worker) worker = start(plugin, memory_limit, options);
  return {worker.release(), [pool = shared_from_this(), key](Worker* returned) {
            // A thread that a child does not have may have been in the middle of changing it.
            if (returned->is_inherited()) return;
            pool->take_back(key, std::unique_ptr<Worker>(returned));
          }};
}

std::unique_ptr<Worker> WorkerPool::take_idle(const Key& key) {
  const std::lock_guard lock(mutex_);
  idle_.remove_if([](const auto& idle) { return !idle.second->is_alive(); });
  // One that has built the plugin's shared data need not do so again.
  const auto found = std::ranges::max_element(idle_, {}, [&](const auto& idle) {
    return std::pair(idle.first == key, idle.second->kept_data().bytes);
  });
  if (found == idle_.end() || found->first != key) return nullptr;
  std::unique_ptr<Worker> worker = std::move(found->second);
  idle_.erase(found);
  return worker;
}

void WorkerPool::take_back(const Key& key, std::unique_ptr<Worker> worker) {
  if (!worker->is_alive()) return;
  worker->rest();
  const std::lock_guard lock(mutex_);
  const KeptData own = worker->kept_data();
  idle_.emplace_front(key, std::move(worker));
  // The data that all idle workers keep has one budget, as if they were one process.
  std::size_t kept_bytes = 0;
  idle_.remove_if([&](const auto& idle) {
    const std::size_t bytes = idle.second->kept_data().bytes;
    kept_bytes += bytes;
    return own.bytes > 0 && bytes > 0 && kept_bytes > own.budget;
  });
  if (idle_.size() > 2 * most_workers()) idle_.pop_back();
}

std::shared_ptr<Worker> SessionWorkers::worker_of_this_thread(const Plugin& plugin,
                                                              std::size_t memory_limit,
                                                              const RequestOptions& options) {
  const std::thread::id thread = std::this_thread::get_id();
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(assignments_,
                  [](const Assignment& assignment) { return assignment.worker.expired(); });
    std::vector<std::shared_ptr<Worker>> others;
    for (const Assignment& assignment : assignments_) {
      auto worker = assignment.plugin == &plugin && assignment.memory_limit == memory_limit
                        ? assignment.worker.lock()
                        : nullptr;
      if (!worker || !worker->is_alive()) continue;
      if (assignment.thread == thread) return worker;
      others.push_back(std::move(worker));
    }
    if (others.size() >= most_workers())
      return others[std::hash<std::thread::id>()(thread) % others.size()];
  }
  std::shared_ptr<Worker> worker = pool_->lend(plugin, memory_limit, options);
  const std::lock_guard lock(mutex_);
  assignments_.push_back({&plugin, memory_limit, thread, worker});
  return worker;
}

}  // namespace udfkit::loader
