#include <duckdb/function/aggregate_function.hpp>
#include <mutex>

#include "functions/call.hpp"
#include "functions/dispatchers.hpp"
#include "udfkit/loader/state_pool.hpp"
#include "vectors/vector_writer.hpp"

namespace udfkit::duck {
namespace {

using duckdb::AggregateInputData;
using duckdb::Vector;
using loader::States;

// What one thread needs for one callback.
struct Worker {
  explicit Worker(const BoundCall& call)
      : reader(call), instance(call.function->make_aggregate()) {}

  BatchReader reader;
  std::unique_ptr<loader::AggregateInstance> instance;
  std::vector<void*> states;
  std::vector<void*> sources;
  std::vector<void*> fresh_states;
  std::vector<void**> empty_slots;
};

// DuckDB keeps one slot a group. A small plain state lives right in it. Any other lives in a pool,
// since DuckDB skips destructors when a query ends early; the slot then holds its address, which is
// null until the first row.
class Aggregator final : public duckdb::AggregateFunctionInfo {
 public:
  explicit Aggregator(BoundCall call) : call_(std::move(call)), pool_(*call_.function) {
    constexpr std::size_t largest_inline = 1024;
    const loader::StateLayout layout = call_.function->state_layout();
    is_inline_ =
        layout.is_plain && layout.alignment <= alignof(void*) && layout.size <= largest_inline;
    with_worker([&](Worker& worker) { pool_.create(*worker.instance, {&empty_state_, 1}); });
    empty_slot_.resize(duckdb::AlignValue(is_inline_ ? layout.size : sizeof(void*)));
    if (is_inline_) std::memcpy(empty_slot_.data(), empty_state_, layout.size);
  }

  const BoundCall& call() const { return call_; }
  bool is_inline() const { return is_inline_; }
  std::span<const std::byte> empty_slot() const { return empty_slot_; }

  void update(std::span<Vector> inputs, Vector& slots, idx_t count) {
    with_worker([&](Worker& worker) {
      const bool is_one_group = slots.GetVectorType() == duckdb::VectorType::CONSTANT_VECTOR;
      const States states =
          states_to_change(worker, addresses(slots, is_one_group ? 1 : count, worker.states));
      worker.instance->iterate(worker.reader.read(inputs, count), states);
    });
  }

  void combine(Vector& sources, Vector& targets, idx_t count) {
    with_worker([&](Worker& worker) {
      worker.instance->combine(
          states_to_read(addresses(sources, count, worker.sources), worker.sources),
          states_to_change(worker, addresses(targets, count, worker.states)));
    });
  }

  void finalize(Vector& slots, Vector& result, idx_t count, idx_t offset) {
    with_worker([&](Worker& worker) {
      const States states = states_to_read(addresses(slots, count, worker.states), worker.states);
      for (idx_t done = 0; done < count;) {
        const loader::ColumnView part = worker.instance->terminate(states.subspan(done));
        write_vector(part, result, offset + done);
        done += static_cast<idx_t>(part.size());
      }
    });
  }

  void destroy(Vector& slots, idx_t count) {
    std::vector<void*> scratch;
    std::vector<void*> states;
    for (void* slot : addresses(slots, count, scratch)) {
      if (address_in(slot) != nullptr) states.push_back(std::exchange(address_in(slot), nullptr));
    }
    pool_.destroy(states);
  }

 private:
  static void*& address_in(void* slot) { return *static_cast<void**>(slot); }

  static States addresses(Vector& slots, idx_t count, std::vector<void*>& scratch) {
    if (slots.GetVectorType() == duckdb::VectorType::FLAT_VECTOR)
      return {reinterpret_cast<void**>(slots.GetData()), count};
    duckdb::UnifiedVectorFormat format;
    slots.ToUnifiedFormat(count, format);
    scratch.resize(count);
    for (idx_t row = 0; row < count; ++row)
      scratch[row] = reinterpret_cast<void**>(format.data)[format.sel->get_index(row)];
    return scratch;
  }

  // `slots` may lie in `scratch`.
  States states_to_read(States slots, std::vector<void*>& scratch) const {
    if (is_inline_) return slots;
    scratch.resize(slots.size());
    for (std::size_t row = 0; row < slots.size(); ++row)
      scratch[row] = address_in(slots[row]) != nullptr ? address_in(slots[row]) : empty_state_;
    return scratch;
  }

  States states_to_change(Worker& worker, States slots) {
    if (is_inline_) return slots;
    worker.empty_slots.clear();
    for (void* slot : slots) {
      if (address_in(slot) != nullptr) continue;
      address_in(slot) = slot;  // So that a slot that appears twice is counted once.
      worker.empty_slots.push_back(&address_in(slot));
    }
    for (void** slot : worker.empty_slots) *slot = nullptr;
    worker.fresh_states.resize(worker.empty_slots.size());
    if (!worker.fresh_states.empty()) pool_.create(*worker.instance, worker.fresh_states);
    for (std::size_t index = 0; index < worker.empty_slots.size(); ++index)
      *worker.empty_slots[index] = worker.fresh_states[index];
    return states_to_read(slots, worker.states);
  }

  // DuckDB gives an aggregate no state of its own a thread. A worker that fails is not put back.
  template <class Work>
  void with_worker(Work work) {
    std::unique_lock lock(mutex_);
    std::unique_ptr<Worker> worker;
    if (!idle_workers_.empty()) {
      worker = std::move(idle_workers_.back());
      idle_workers_.pop_back();
    }
    lock.unlock();
    translating_errors(call_, [&] {
      if (!worker) worker = std::make_unique<Worker>(call_);
      work(*worker);
    });
    lock.lock();
    idle_workers_.push_back(std::move(worker));
  }

  const BoundCall call_;
  loader::StatePool pool_;
  bool is_inline_ = false;
  void* empty_state_ = nullptr;
  std::vector<std::byte> empty_slot_;

  std::mutex mutex_;  // Guards idle_workers_.
  std::vector<std::unique_ptr<Worker>> idle_workers_;
};

struct AggregateData final : duckdb::FunctionData {
  explicit AggregateData(duckdb::shared_ptr<Aggregator> shared) : aggregator(std::move(shared)) {}

  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<AggregateData>(aggregator);
  }

  bool Equals(const FunctionData& other) const override {
    const auto* aggregate = dynamic_cast<const AggregateData*>(&other);
    return aggregate != nullptr && aggregator->call().is_like(aggregate->aggregator->call());
  }

  duckdb::shared_ptr<Aggregator> aggregator;
};

Aggregator& aggregator_of(AggregateInputData& input) {
  return *input.bind_data->Cast<AggregateData>().aggregator;
}

std::span<const std::byte> empty_slot_of(const duckdb::AggregateFunction& function) {
  return static_cast<const Aggregator&>(*function.function_info).empty_slot();
}

idx_t slot_size(const duckdb::AggregateFunction& function) {
  return empty_slot_of(function).size();
}

void initialize(const duckdb::AggregateFunction& function, duckdb::data_ptr_t slot) {
  const std::span<const std::byte> empty = empty_slot_of(function);
  std::memcpy(slot, empty.data(), empty.size());
}

void update(Vector inputs[], AggregateInputData& input, idx_t input_count, Vector& slots,
            idx_t count) {
  if (count > 0) aggregator_of(input).update({inputs, input_count}, slots, count);
}

void update_one(Vector inputs[], AggregateInputData& input, idx_t input_count,
                duckdb::data_ptr_t slot, idx_t count) {
  Vector slots(duckdb::LogicalType::POINTER, reinterpret_cast<duckdb::data_ptr_t>(&slot));
  slots.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
  update(inputs, input, input_count, slots, count);
}

void combine(Vector& sources, Vector& targets, AggregateInputData& input, idx_t count) {
  if (count > 0) aggregator_of(input).combine(sources, targets, count);
}

void finalize(Vector& slots, AggregateInputData& input, Vector& result, idx_t count, idx_t offset) {
  result.SetVectorType(duckdb::VectorType::FLAT_VECTOR);
  aggregator_of(input).finalize(slots, result, count, offset);
}

void destroy(Vector& slots, AggregateInputData& input, idx_t count) {
  aggregator_of(input).destroy(slots, count);
}

template <bool IsDistinct>
duckdb::unique_ptr<duckdb::FunctionData> bind(duckdb::ClientContext& context,
                                              duckdb::AggregateFunction& function,
                                              Expressions& arguments) {
  BoundCall call = bind_call(context, take_function_name(arguments),
                             loader::FunctionKind::Aggregate, arguments, IsDistinct);
  adopt_call(call, arguments, function);
  auto aggregator = duckdb::make_shared_ptr<Aggregator>(std::move(call));
  function.function_info = aggregator;
  function.destructor = aggregator->is_inline() ? nullptr : destroy;
  return duckdb::make_uniq<AggregateData>(std::move(aggregator));
}

}  // namespace

duckdb::AggregateFunction make_aggregate_dispatcher(bool is_distinct) {
  duckdb::AggregateFunction function(is_distinct ? distinct_dispatcher : aggregate_dispatcher, {},
                                     duckdb::LogicalType::ANY, slot_size, initialize, update,
                                     combine, finalize,
                                     duckdb::FunctionNullHandling::SPECIAL_HANDLING, update_one,
                                     is_distinct ? bind<true> : bind<false>);
  function.varargs = duckdb::LogicalType::ANY;
  forbid_serialization(function);
  return function;
}

}  // namespace udfkit::duck
