#include "call/shared_data.hpp"

#include <spdlog/logger.h>
#include <sys/resource.h>

#include <algorithm>
#include <list>
#include <thread>

#include "call/environment.hpp"
#include "plugins/plugin.hpp"
#include "support/files.hpp"
#include "support/float_mode.hpp"
#include "support/heap.hpp"
#include "support/settings.hpp"

namespace udfkit::loader {

struct SharedEntry {
  SharedEntry() = default;
  SharedEntry(const SharedEntry&) = delete;
  ~SharedEntry() {
    const KeptFloatMode float_mode;
    if (release != nullptr) release(data);
  }

  std::string key;
  SharedData::Inputs inputs;
  // What its bind had when it was made. It may point into these, so it keeps them, and goes with
  // any of them.
  std::vector<std::shared_ptr<SharedEntry>> earlier;
  void* data = nullptr;
  void (*release)(void*) = nullptr;
  std::size_t bytes = 0;
  std::size_t user_count = 0;
};

namespace {

// A size is only an estimate, and keys may come from users' constants.
constexpr std::size_t most_unused_entries = 64;

struct Maker {
  std::thread::id thread = std::this_thread::get_id();
  OwningProcess process;
};

struct ProcessData {
  ShortMutex mutex;                                 // Guards all below, and each user_count.
  std::list<std::shared_ptr<SharedEntry>> entries;  // The one that was used last comes first.
  std::map<std::string, Maker> makers;              // By the key that they are making.
};

ProcessData& process_data() { return process_wide<ProcessData>(); }

// Returns whether it has freed any. Plugins' code runs only once the lock is given up.
bool free_unused_beyond(std::size_t budget) {
  std::vector<std::shared_ptr<SharedEntry>> freed;
  const std::lock_guard lock(process_data().mutex);
  std::size_t bytes = 0;
  std::size_t count = 0;
  for (const auto& entry : process_data().entries) {
    if (entry->user_count > 0) continue;
    if (bytes + entry->bytes > budget || count == most_unused_entries) {
      freed.push_back(entry);
    } else {
      bytes += entry->bytes;
      ++count;
    }
  }
  const auto is_freed = [&](const auto& entry) { return std::ranges::count(freed, entry) > 0; };
  for (const auto& entry : process_data().entries) {
    if (!is_freed(entry) && std::ranges::any_of(entry->earlier, is_freed)) freed.push_back(entry);
  }
  process_data().entries.remove_if(is_freed);
  return !freed.empty();
}

// Lets the threads that wait for a key go on.
class Making {
 public:
  explicit Making(const std::string& key) : key_(key) {}
  Making(const Making&) = delete;
  ~Making() {
    const std::lock_guard lock(process_data().mutex);
    process_data().makers.erase(key_);
  }

 private:
  const std::string& key_;
};

}  // namespace

std::size_t shared_data_budget(const std::map<std::string, std::string>& settings) {
  const std::string key = "udfkit.shared.memory";
  const auto given = settings.find(key);
  if (given != settings.end() && parse_number<double>(given->second) == 0.0) return 0;
  const double mib =
      positive_setting(settings, key, "MiB", std::min(2048.0, physical_memory_mib() / 4));
  auto budget = static_cast<std::size_t>(mib * (1 << 20));
  // Where memory is limited, as in a worker, unused data must leave room for the next statement.
  for (const auto resource : {RLIMIT_DATA, RLIMIT_AS}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      budget = std::min<std::size_t>(budget, limit.rlim_cur / 2);
  }
  return budget;
}

std::size_t unused_shared_bytes() {
  const std::lock_guard lock(process_data().mutex);
  std::size_t bytes = 0;
  for (const auto& entry : process_data().entries)
    bytes += entry->user_count == 0 ? entry->bytes : 0;
  return bytes;
}

SharedData::~SharedData() {
  if (used_.empty()) return;
  {
    const std::lock_guard lock(process_data().mutex);
    auto& entries = process_data().entries;
    for (const auto& entry : used_) {
      --entry->user_count;
      entries.splice(entries.begin(), entries, std::ranges::find(entries, entry));
    }
  }
  free_unused_beyond(budget_);
}

bool SharedData::is_used() const {
  const std::lock_guard lock(process_data().mutex);
  return !used_.empty();
}

// A stored file is named by its digest.
std::optional<std::string> SharedData::answer_for(Source source, const std::string& name) const {
  const auto& answers = source == Source::File ? function_.file_paths() : function_.settings();
  const auto found = answers.find(name);
  if (found == answers.end()) return std::nullopt;
  return source == Source::File ? found->second.substr(found->second.rfind('/') + 1)
                                : found->second;
}

void SharedData::note_input(Source source, const char* name) {
  if (initializing_ == 0) return;
  const std::lock_guard lock(process_data().mutex);
  inputs_[{source, name}] = answer_for(source, name);
}

// A `make` may use what was asked for before it, so an entry that was made without that won't do.
bool SharedData::can_use(const SharedEntry& entry) const {
  const auto is_the_same = [&](const auto& input) {
    return answer_for(input.first.first, input.first.second) == input.second;
  };
  const auto fits_with_used = [&](const auto& earlier) {
    return std::ranges::none_of(
        used_, [&](const auto& used) { return used != earlier && used->key == earlier->key; });
  };
  return std::ranges::all_of(entry.inputs, is_the_same) &&
         std::ranges::includes(entry.inputs, inputs_) &&
         std::ranges::all_of(entry.earlier, fits_with_used);
}

SharedData::Turn SharedData::look_for(const std::string& key, UdfkitShared& shared) {
  const std::lock_guard lock(process_data().mutex);
  const auto take = [&](const std::shared_ptr<SharedEntry>& entry) {
    use(entry);
    shared.data = entry->data;
    return Turn::Found;
  };
  for (const auto& entry : used_) {
    if (entry->key == key) return take(entry);
  }
  for (const auto& entry : process_data().entries) {
    if (entry->key == key && can_use(*entry)) return take(entry);
  }
  const auto [maker, is_new] = process_data().makers.try_emplace(key);
  if (is_new || maker->second.process.is_inherited()) {
    maker->second = {};
    return Turn::Make;
  }
  if (maker->second.thread == std::this_thread::get_id())
    fail("to make its shared data, it asks for data with the same key");
  return Turn::Wait;
}

void SharedData::use(const std::shared_ptr<SharedEntry>& entry) {
  if (std::ranges::count(used_, entry) > 0) return;
  for (const auto& earlier : entry->earlier) use(earlier);
  used_.push_back(entry);
  ++entry->user_count;
  inputs_.insert(entry->inputs.begin(), entry->inputs.end());
}

void SharedData::add(const std::string& key, const UdfkitShared& made, std::int64_t heap_bytes) {
  const auto entry = std::make_shared<SharedEntry>();
  entry->data = made.data;
  entry->release = made.release;
  entry->key = key;
  {
    const std::lock_guard lock(process_data().mutex);
    entry->inputs = inputs_;
    entry->earlier = used_;
  }
  // The heap misses mapped files and other allocators, and other threads change it too.
  std::int64_t file_bytes = 0;
  for (const auto& input : entry->inputs) {
    const auto is_counted = [&](const auto& other) { return other->inputs.contains(input.first); };
    if (input.first.first == Source::File && input.second &&
        std::ranges::none_of(entry->earlier, is_counted))
      file_bytes += stamp_of(function_.file_paths().at(input.first.second)).size;
  }
  entry->bytes = static_cast<std::size_t>(
      made.memory_size > 0 ? made.memory_size
                           : std::max({heap_bytes, file_bytes, std::int64_t{1}}));
  if (entry->bytes > budget_ && budget_ > 0) {
    function_.environment->logger->warn(
        "{}: its shared data takes {} MiB, of which {} may be kept, so each statement builds it "
        "again; see the setting udfkit.shared.memory",
        function_.name, (entry->bytes >> 20) + 1, budget_ >> 20);
  }
  const std::lock_guard lock(process_data().mutex);
  process_data().entries.push_front(entry);
  made_bytes_ += heap_bytes;
  use(entry);
}

UdfkitStatus SharedData::share(UdfkitShared& shared, UdfkitError& error) {
  // Only the first instance sets this, before any other starts.
  if (!is_used()) budget_ = shared_data_budget(function_.settings());
  const std::string key =
      function_.plugin->identity() + ':' + std::string(shared.key, shared.key_length);
  const auto& is_interrupted = function_.environment->is_interrupted;
  Turn turn = Turn::Wait;
  // A thread that slept on a lock could be neither cancelled, nor freed in the child of a fork.
  while ((turn = look_for(key, shared)) == Turn::Wait) {
    if ((options_.is_cancelled && options_.is_cancelled()) || (is_interrupted && is_interrupted()))
      return UDFKIT_CANCELLED;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  if (turn == Turn::Found) return UDFKIT_OK;
  const Making making(key);
  const UdfkitStatus status = make(key, shared, error);
  return status == UDFKIT_OUT_OF_MEMORY && free_unused_beyond(0) ? make(key, shared, error)
                                                                 : status;
}

UdfkitStatus SharedData::make(const std::string& key, UdfkitShared& shared, UdfkitError& error) {
  const auto made_bytes = [&] {
    const std::lock_guard lock(process_data().mutex);
    return made_bytes_;
  };
  const std::int64_t made_before = made_bytes();
  const HeapGrowth growth;
  const UdfkitStatus status = shared.make(&shared, &error);
  // What it has made under other keys on the way is counted there.
  if (status == UDFKIT_OK) add(key, shared, growth.bytes() - (made_bytes() - made_before));
  return status;
}

}  // namespace udfkit::loader
