// Owns aggregate states for an engine that may forget to destroy some. Safe on any thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <span>
#include <vector>

#include "udfkit/loader/function.hpp"

namespace udfkit::loader {

// A state stays at its address until it is destroyed, or the pool is.
class StatePool {
 public:
  // Takes bytes from the engine's budget, or throws. A negative number gives them back, and must
  // not throw.
  using Reserve = std::function<void(std::int64_t bytes)>;

  explicit StatePool(const BoundFunction& function, Reserve reserve = nullptr);
  StatePool(const StatePool&) = delete;
  StatePool& operator=(const StatePool&) = delete;
  ~StatePool();

  // Fills `states` with new, empty ones. `instance` is the calling thread's.
  void create(AggregateInstance& instance, std::span<void*> states);
  // Makes them empty again. After an Error they can only be destroyed.
  void reset(AggregateInstance& instance, States states);
  void destroy(AggregateInstance& instance, States states) noexcept;
  // For a thread that has no instance.
  void destroy(States states) noexcept;

  // For the budget: call these after iterate or merge, and after combine, with the same states.
  void note_rows(AggregateInstance& instance, States states, std::int64_t row_count);
  void note_combined(AggregateInstance& instance, States sources, States targets);

 private:
  // It follows each state in its slot.
  struct Record {
    std::int64_t rows = 0;
    std::int64_t rows_when_due = 0;
    std::int64_t size = 0;  // When it was last measured.
    bool is_live = false;
  };

  template <class RowsOf>
  void note_growth(AggregateInstance& instance, States states, RowsOf rows_of);
  void change_usage(std::int64_t change);
  std::int64_t size_of_slots(std::size_t count) const;
  void take_slots(std::span<void*> slots);
  void end_lives(AggregateInstance& instance, States states) noexcept;
  void give_back(States slots) noexcept;
  Record& record_of(void* slot) const {
    return *reinterpret_cast<Record*>(static_cast<char*>(slot) + record_offset_);
  }

  const StateLayout layout_;
  const std::size_t record_offset_;
  const Reserve reserve_;

  std::mutex usage_mutex_;  // Guards the two below.
  std::int64_t used_ = 0;
  std::int64_t reserved_ = 0;

  std::mutex destroyer_mutex_;  // Guards destroyer_.
  std::unique_ptr<AggregateInstance> destroyer_;

  std::mutex mutex_;  // Guards all below.
  std::pmr::monotonic_buffer_resource memory_;
  std::vector<void*> slots_;
  std::vector<void*> free_slots_;
};

}  // namespace udfkit::loader
