#include "calls/aggregate.hpp"

#include <duckdb/common/exception/binder_exception.hpp>
#include <duckdb/function/aggregate_function.hpp>
#include <duckdb/function/scalar_function.hpp>
#include <duckdb/planner/expression/bound_aggregate_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_window_expression.hpp>
#include <map>
#include <mutex>
#include <thread>

#include "calls/call.hpp"
#include "calls/dispatchers.hpp"
#include "calls/memory_budget.hpp"
#include "udfkit/loader/state_pool.hpp"
#include "vectors/vector_writer.hpp"

namespace udfkit::duck {
namespace {

using duckdb::AggregateInputData;
using duckdb::Vector;
using loader::States;

// What one thread needs for one callback.
struct Workspace {
  explicit Workspace(const BoundCall& call)
      : reader(call), instance(call.function->make_aggregate()) {}

  BatchReader reader;
  std::unique_ptr<loader::AggregateInstance> instance;
  std::vector<void*> states;
  std::vector<void*> sources;
  std::vector<void*> found_states;
  std::vector<void*> new_states;
  std::vector<void**> empty_slots;
  std::thread::id last_thread;
};

// The slot of a state that lives in a pool.
struct PooledSlot {
  void* state = nullptr;  // Until the first row.
  std::uint64_t pool_number = 0;
};

// DuckDB may destroy a slot after the bind that it belongs to, so a slot finds its pool by number.
class Pools {
 public:
  static std::uint64_t add(std::weak_ptr<loader::StatePool> pool) {
    const std::lock_guard lock(mutex_);
    std::erase_if(pools_, [](const auto& entry) { return entry.second.expired(); });
    pools_[++last_number_] = std::move(pool);
    return last_number_;
  }

  // Null if the pool is gone, and its states with it.
  static std::shared_ptr<loader::StatePool> find(std::uint64_t number) {
    const std::lock_guard lock(mutex_);
    const auto found = pools_.find(number);
    return found != pools_.end() ? found->second.lock() : nullptr;
  }

 private:
  static inline std::mutex mutex_;  // Guards the two below.
  static inline std::map<std::uint64_t, std::weak_ptr<loader::StatePool>> pools_;
  static inline std::uint64_t last_number_ = 0;
};

void*& address_in(void* slot) { return static_cast<PooledSlot*>(slot)->state; }

States addresses(Vector& slots, idx_t count, std::vector<void*>& scratch) {
  if (slots.GetVectorType() == duckdb::VectorType::FLAT_VECTOR)
    return {reinterpret_cast<void**>(slots.GetData()), count};
  duckdb::UnifiedVectorFormat format;
  slots.ToUnifiedFormat(count, format);
  scratch.resize(count);
  for (idx_t row = 0; row < count; ++row)
    scratch[row] = reinterpret_cast<void**>(format.data)[format.sel->get_index(row)];
  return scratch;
}

// DuckDB keeps one slot a group. A small plain state lives right in it. Any other lives in a pool,
// since DuckDB skips destructors when a query ends early.
class Aggregator final : public duckdb::AggregateFunctionInfo {
 public:
  Aggregator(duckdb::ClientContext& context, BoundCall call)
      : call_(std::move(call)),
        pool_(std::make_shared<loader::StatePool>(
            *call_.function, memory_budget(context, call_.function->call_text()))) {
    constexpr std::size_t largest_inline = 1024;
    const loader::StateLayout layout = call_.function->state_layout();
    is_inline_ =
        layout.is_plain && layout.alignment <= alignof(void*) && layout.size <= largest_inline;
    with_workspace([&](Workspace& workspace) {
      pool_->create(*workspace.instance, {&empty_state_, 1});
    });
    const PooledSlot pooled{nullptr, is_inline_ ? 0 : Pools::add(pool_)};
    const std::size_t size = is_inline_ ? layout.size : sizeof pooled;
    empty_slot_.resize(duckdb::AlignValue(size));
    std::memcpy(empty_slot_.data(), is_inline_ ? empty_state_ : &pooled, size);
  }

  const BoundCall& call() const { return call_; }
  bool is_inline() const { return is_inline_; }
  std::span<const std::byte> empty_slot() const { return empty_slot_; }

  void update(std::span<Vector> inputs, Vector& slots, idx_t count) {
    with_workspace([&](Workspace& workspace) {
      const bool is_one_group = slots.GetVectorType() == duckdb::VectorType::CONSTANT_VECTOR;
      const States states =
          states_to_change(workspace, addresses(slots, is_one_group ? 1 : count, workspace.states));
      workspace.instance->iterate(workspace.reader.read(inputs, count), states);
      pool_->note_rows(*workspace.instance, states, static_cast<std::int64_t>(count));
    });
  }

  void combine(Vector& sources, Vector& targets, idx_t count, bool may_take_sources) {
    with_workspace([&](Workspace& workspace) {
      States from = addresses(sources, count, workspace.sources);
      States into = addresses(targets, count, workspace.states);
      if (may_take_sources && !is_inline_) move_into_empty_targets(workspace, from, into);
      if (from.empty()) return;
      from = states_to_read(from, workspace.sources);
      into = states_to_change(workspace, into);
      workspace.instance->combine(from, into);
      pool_->note_combined(*workspace.instance, from, into);
    });
  }

  void finalize(Vector& slots, Vector& result, idx_t count, idx_t offset) {
    with_workspace([&](Workspace& workspace) {
      const States states =
          states_to_read(addresses(slots, count, workspace.states), workspace.states);
      for (idx_t done = 0; done < count;) {
        const loader::ColumnView part = workspace.instance->terminate(states.subspan(done));
        write_vector(part, result, offset + done);
        done += static_cast<idx_t>(part.size());
      }
    });
  }

 private:
  // A merge would copy all that a state has collected. Leaves the pairs that still need one.
  static void move_into_empty_targets(Workspace& workspace, States& sources, States& targets) {
    const std::size_t count = sources.size();
    workspace.sources.resize(count);
    workspace.states.resize(count);
    std::size_t left = 0;
    for (std::size_t index = 0; index < count; ++index) {
      if (address_in(targets[index]) == nullptr) {
        std::swap(*static_cast<PooledSlot*>(sources[index]),
                  *static_cast<PooledSlot*>(targets[index]));
      } else {
        workspace.sources[left] = sources[index];
        workspace.states[left++] = targets[index];
      }
    }
    sources = States(workspace.sources).first(left);
    targets = States(workspace.states).first(left);
  }

  // `slots` may lie in `scratch`.
  States states_to_read(States slots, std::vector<void*>& scratch) const {
    if (is_inline_) return slots;
    scratch.resize(slots.size());
    for (std::size_t row = 0; row < slots.size(); ++row)
      scratch[row] = address_in(slots[row]) != nullptr ? address_in(slots[row]) : empty_state_;
    return scratch;
  }

  States states_to_change(Workspace& workspace, States slots) {
    if (is_inline_) return slots;
    workspace.found_states.resize(slots.size());
    bool has_empty = false;
    std::ranges::transform(slots, workspace.found_states.begin(), [&](void* slot) {
      has_empty |= address_in(slot) == nullptr;
      return address_in(slot);
    });
    if (!has_empty) return workspace.found_states;
    workspace.empty_slots.clear();
    for (void* slot : slots) {
      if (address_in(slot) != nullptr) continue;
      address_in(slot) = slot;  // So that a slot that appears twice is counted once.
      workspace.empty_slots.push_back(&address_in(slot));
    }
    for (void** slot : workspace.empty_slots) *slot = nullptr;
    workspace.new_states.resize(workspace.empty_slots.size());
    pool_->create(*workspace.instance, workspace.new_states);
    for (std::size_t index = 0; index < workspace.empty_slots.size(); ++index)
      *workspace.empty_slots[index] = workspace.new_states[index];
    return states_to_read(slots, workspace.states);
  }

  // DuckDB gives an aggregate no state of its own a thread. A workspace that fails is not put back.
  template <class Work>
  void with_workspace(Work work) {
    std::unique_lock lock(mutex_);
    std::unique_ptr<Workspace> workspace;
    if (!idle_workspaces_.empty()) {
      // The one that this thread had last is in its cache.
      const auto own =
          std::ranges::find(idle_workspaces_, std::this_thread::get_id(), &Workspace::last_thread);
      if (own != idle_workspaces_.end()) std::swap(*own, idle_workspaces_.back());
      workspace = std::move(idle_workspaces_.back());
      idle_workspaces_.pop_back();
    }
    lock.unlock();
    translating_errors(call_, [&] {
      if (!workspace) workspace = std::make_unique<Workspace>(call_);
      work(*workspace);
    });
    workspace->last_thread = std::this_thread::get_id();
    lock.lock();
    idle_workspaces_.push_back(std::move(workspace));
  }

  const BoundCall call_;
  const std::shared_ptr<loader::StatePool> pool_;
  bool is_inline_ = false;
  void* empty_state_ = nullptr;
  std::vector<std::byte> empty_slot_;

  std::mutex mutex_;  // Guards idle_workspaces_.
  std::vector<std::unique_ptr<Workspace>> idle_workspaces_;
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

// Null unless it is a call of one of udfkit's aggregates.
const AggregateData* data_of(const duckdb::Expression& expression) {
  const auto* call = dynamic_cast<const duckdb::BoundAggregateExpression*>(&expression);
  return call != nullptr ? dynamic_cast<const AggregateData*>(call->bind_info.get()) : nullptr;
}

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
  if (count > 0)
    aggregator_of(input).combine(
        sources, targets, count,
        input.combine_type == duckdb::AggregateCombineType::ALLOW_DESTRUCTIVE);
}

void finalize(Vector& slots, AggregateInputData& input, Vector& result, idx_t count, idx_t offset) {
  result.SetVectorType(duckdb::VectorType::FLAT_VECTOR);
  aggregator_of(input).finalize(slots, result, count, offset);
}

void destroy(Vector& slots, AggregateInputData&, idx_t count) {
  std::vector<void*> scratch;
  std::vector<void*> states;
  std::uint64_t pool_number = 0;
  for (void* slot : addresses(slots, count, scratch)) {
    if (address_in(slot) == nullptr) continue;
    pool_number = static_cast<PooledSlot*>(slot)->pool_number;
    states.push_back(std::exchange(address_in(slot), nullptr));
  }
  if (const auto pool = Pools::find(pool_number)) pool->destroy(states);
}

duckdb::unique_ptr<duckdb::FunctionData> bind_named(duckdb::ClientContext& context,
                                                    duckdb::AggregateFunction& function,
                                                    const std::string& name, Expressions& arguments,
                                                    bool is_distinct) {
  BoundCall call =
      bind_call(context, name, loader::FunctionKind::Aggregate, arguments, is_distinct);
  // Under OVER, DuckDB feeds no rows to an aggregate that has no arguments. This one is never read.
  if (arguments.empty()) arguments.push_back(duckdb::make_uniq<duckdb::BoundConstantExpression>(0));
  adopt_call(call, arguments, function);
  auto aggregator = duckdb::make_shared_ptr<Aggregator>(context, std::move(call));
  function.function_info = aggregator;
  function.destructor = aggregator->is_inline() ? nullptr : destroy;
  return duckdb::make_uniq<AggregateData>(std::move(aggregator));
}

template <bool IsDistinct>
duckdb::unique_ptr<duckdb::FunctionData> bind(duckdb::ClientContext& context,
                                              duckdb::AggregateFunction& function,
                                              Expressions& arguments) {
  const std::string name = take_function_name(function, arguments);
  require_optimizer(context, name);
  return bind_named(context, function, name, arguments, IsDistinct);
}

void bind_as_distinct(duckdb::ClientContext& context, duckdb::AggregateFunction& function,
                      Expressions& arguments, duckdb::unique_ptr<duckdb::FunctionData>& data) {
  const auto* own = dynamic_cast<const AggregateData*>(data.get());
  if (own == nullptr || own->aggregator->call().is_distinct ||
      own->aggregator->call().column_types.empty())
    return;
  const std::string name = own->aggregator->call().found->full_name;
  const duckdb::LogicalType type = function.return_type;
  data = bind_named(context, function, name, arguments, true);
  if (function.return_type != type)
    throw duckdb::BinderException(
        "%s has another type under DISTINCT, which DuckDB tells it too late", name);
}

}  // namespace

void tell_of_distinct(duckdb::ClientContext& context, duckdb::Expression& expression) {
  if (expression.GetExpressionClass() == duckdb::ExpressionClass::BOUND_AGGREGATE) {
    auto& call = expression.Cast<duckdb::BoundAggregateExpression>();
    if (call.IsDistinct()) bind_as_distinct(context, call.function, call.children, call.bind_info);
  } else if (expression.GetExpressionClass() == duckdb::ExpressionClass::BOUND_WINDOW) {
    auto& call = expression.Cast<duckdb::BoundWindowExpression>();
    if (call.distinct && call.aggregate)
      bind_as_distinct(context, *call.aggregate, call.children, call.bind_info);
  }
}

bool follows_order_of_rows(const duckdb::Expression& expression) {
  const AggregateData* own = data_of(expression);
  return own != nullptr && own->aggregator->call().info().has_any_order;
}

duckdb::Value answer_for_no_rows(duckdb::Expression& expression) {
  const AggregateData* own = data_of(expression);
  if (own == nullptr) return duckdb::Value();
  const std::span<const std::byte> empty = own->aggregator->empty_slot();
  std::vector<std::byte> slot(empty.begin(), empty.end());
  Vector slots(duckdb::Value::POINTER(duckdb::CastPointerToValue(slot.data())));
  Vector answer(expression.return_type, 1);
  try {
    own->aggregator->finalize(slots, answer, 1, 0);
  } catch (const duckdb::InvalidInputException&) {
    return duckdb::Value();  // It has none, and may never need one.
  }
  return answer.GetValue(0);
}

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
