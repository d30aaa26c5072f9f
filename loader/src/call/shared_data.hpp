// Data that plugins build once for the whole process, and that stays between statements; see
// UdfkitCall::share. Safe on any thread, and in the child of a fork.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "support/fork.hpp"
#include "udfkit/loader/function.hpp"

namespace udfkit::loader {

// The bytes that data may take while no bind uses it, from the setting udfkit.shared.memory.
std::size_t shared_data_budget(const std::map<std::string, std::string>& settings);
// What it takes now.
std::size_t unused_shared_bytes();

struct SharedEntry;

// One bind's use of such data, which lasts as long as this object.
class SharedData {
 public:
  enum class Source { File, Setting };
  // What has been asked of the host, with the answer: a value, a file's digest, or nothing.
  using Inputs = std::map<std::pair<Source, std::string>, std::optional<std::string>>;

  // While one lives, what the function asks for counts as an input of the data that it shares.
  class Initializing {
   public:
    explicit Initializing(SharedData& data) : count_(data.initializing_) { ++count_; }
    Initializing(const Initializing&) = delete;
    ~Initializing() { --count_; }

   private:
    std::atomic<int>& count_;
  };

  // The function and the options outlive it.
  SharedData(const Function& function, const BindOptions& options)
      : function_(function), options_(options) {}
  SharedData(const SharedData&) = delete;
  ~SharedData();

  void note_input(Source source, const char* name);
  // Fills in `shared.data`, or returns the status of a `make` that has failed.
  UdfkitStatus share(UdfkitShared& shared, UdfkitError& error);
  bool is_used() const;

 private:
  enum class Turn { Found, Make, Wait };

  std::optional<std::string> answer_for(Source source, const std::string& name) const;
  bool can_use(const SharedEntry& entry) const;
  Turn look_for(const std::string& key, UdfkitShared& shared);
  void use(const std::shared_ptr<SharedEntry>& entry);
  UdfkitStatus make(const std::string& key, UdfkitShared& shared, UdfkitError& error);
  void add(const std::string& key, const UdfkitShared& made, std::int64_t heap_bytes);

  const Function& function_;
  const BindOptions& options_;
  std::atomic<int> initializing_ = 0;
  // The lock of the process's data guards all below.
  Inputs inputs_;
  std::vector<std::shared_ptr<SharedEntry>> used_;
  std::int64_t made_bytes_ = 0;
  std::size_t budget_ = 0;
};

}  // namespace udfkit::loader
