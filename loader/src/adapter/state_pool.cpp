#include "udfkit/loader/state_pool.hpp"

#include <algorithm>
#include <utility>

#include "support/fork.hpp"

namespace udfkit::loader {
namespace {

// So that most changes need no call of the engine.
constexpr std::int64_t reservation_step = 256 << 10;

}  // namespace

StatePool::StatePool(const BoundFunction& function, Reserve reserve)
    : layout_(function.state_layout()),
      record_offset_((layout_.size + alignof(Record) - 1) / alignof(Record) * alignof(Record)),
      reserve_(std::move(reserve)),
      destroyer_(function.make_aggregate()) {}

StatePool::~StatePool() {
  std::erase_if(slots_, [this](void* slot) { return !record_of(slot).is_live; });
  destroyer_->destroy_states(slots_);
  if (reserved_ > 0) reserve_(-reserved_);
}

void StatePool::create(AggregateInstance& instance, std::span<void*> states) {
  take_slots(states);
  try {
    instance.create_states(states);
  } catch (...) {
    give_back(states);
    throw;
  }
  for (void* state : states) record_of(state).is_live = true;
}

void StatePool::reset(AggregateInstance& instance, States states) {
  end_lives(instance, states);
  instance.create_states(states);
  for (void* state : states) record_of(state).is_live = true;
}

void StatePool::destroy(AggregateInstance& instance, States states) noexcept {
  end_lives(instance, states);
  give_back(states);
}

void StatePool::destroy(States states) noexcept {
  const std::lock_guard lock(destroyer_mutex_);
  destroy(*destroyer_, states);
}

void StatePool::note_rows(AggregateInstance& instance, States states, std::int64_t row_count) {
  const std::int64_t rows_each = states.size() == 1 ? row_count : 1;
  note_growth(instance, states, [&](std::size_t) { return rows_each; });
}

void StatePool::note_combined(AggregateInstance& instance, States sources, States targets) {
  note_growth(instance, targets, [&](std::size_t index) { return record_of(sources[index]).rows; });
}

// A state is measured again when it has a quarter more rows, so a row pays little on average.
template <class RowsOf>
void StatePool::note_growth(AggregateInstance& instance, States states, RowsOf rows_of) {
  if (layout_.is_plain || !reserve_) return;
  std::vector<void*> due;
  for (std::size_t index = 0; index < states.size(); ++index) {
    Record& record = record_of(states[index]);
    record.rows += rows_of(index);
    if (record.rows < record.rows_when_due) continue;
    record.rows_when_due = INT64_MAX;
    due.push_back(states[index]);
  }
  if (due.empty()) return;
  std::vector<std::int64_t> sizes(due.size());
  instance.measure_states(due, sizes);
  std::int64_t growth = 0;
  for (std::size_t index = 0; index < due.size(); ++index) {
    Record& record = record_of(due[index]);
    growth += sizes[index] - std::exchange(record.size, sizes[index]);
    record.rows_when_due = record.rows + record.rows / 4 + 1;
  }
  change_usage(growth);
}

// Only growth can fail, and it is counted even so.
void StatePool::change_usage(std::int64_t change) {
  if (!reserve_ || change == 0) return;
  const std::lock_guard lock(usage_mutex_);
  used_ += change;
  const std::int64_t wanted = used_ / reservation_step * reservation_step;
  if (change > 0 ? wanted <= reserved_ : wanted >= reserved_) return;
  reserve_(wanted - reserved_);
  reserved_ = wanted;
}

// It skips the states whose reset has failed.
void StatePool::end_lives(AggregateInstance& instance, States states) noexcept {
  std::int64_t freed = 0;
  for (auto first = states.begin(); first != states.end();) {
    auto end = first;
    for (; end != states.end() && record_of(*end).is_live; ++end)
      freed += std::exchange(record_of(*end), {}).size;
    if (end != first) instance.destroy_states({first, end});
    first = end == states.end() ? end : end + 1;
  }
  change_usage(-freed);
}

std::int64_t StatePool::size_of_slots(std::size_t count) const {
  return static_cast<std::int64_t>(count * (record_offset_ + sizeof(Record) + 2 * sizeof(void*)));
}

void StatePool::take_slots(std::span<void*> slots) {
  try {
    change_usage(size_of_slots(slots.size()));
  } catch (...) {
    change_usage(-size_of_slots(slots.size()));
    throw;
  }
  const ForkDelay delay;
  const std::lock_guard lock(mutex_);
  for (void*& slot : slots) {
    if (free_slots_.empty()) {
      slot = memory_.allocate(record_offset_ + sizeof(Record),
                              std::max(layout_.alignment, alignof(Record)));
      new (&record_of(slot)) Record();
      slots_.push_back(slot);
      free_slots_.reserve(slots_.capacity());  // So that give_back cannot fail.
    } else {
      slot = free_slots_.back();
      free_slots_.pop_back();
    }
  }
}

void StatePool::give_back(States slots) noexcept {
  change_usage(-size_of_slots(slots.size()));
  const ForkDelay delay;
  const std::lock_guard lock(mutex_);
  free_slots_.insert(free_slots_.end(), slots.begin(), slots.end());
}

}  // namespace udfkit::loader
