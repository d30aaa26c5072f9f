// Each call runs in one worker. States that lie in others are first brought there as partials.
#include <algorithm>

#include "fence/fenced_instances.hpp"
#include "fence/replies.hpp"
#include "support/fail.hpp"

namespace udfkit::loader {
namespace {

StateHandle& handle_of(void* state) { return *static_cast<StateHandle*>(state); }

void abandon(RemoteBind& bind, SlotSpan slots) {
  if (slots.empty()) return;
  const std::lock_guard lock(bind.slots.mutex);
  bind.slots.abandon(slots);
}

// States on their way from one worker to another.
struct Transfer {
  Slots from;
  Slots to;
};
using Transfers = std::map<std::uint32_t, Transfer>;  // By the place that they come from.

class FencedAggregate final : public AggregateInstance {
 public:
  explicit FencedAggregate(std::shared_ptr<const FencedFunction> function)
      : function_(std::move(function)),
        arguments_(function_->make_arguments()),
        partial_{function_->partial_type(), function_->partial_type()},
        partials_({&partial_, 1}, {1}, false),
        partial_result_(nullptr, function_->partial_type(), -1),
        result_(nullptr, function_->result_type(), -1),
        joined_partials_(function_->partial_type()),
        joined_results_(function_->result_type()) {}

  void create_states(States states) override {
    for (void* state : states) new (state) StateHandle();
  }

  void destroy_states(States states) noexcept override {
    for (RemoteBind* bind : function_->binds()) {
      const std::lock_guard lock(bind->slots.mutex);
      for (void* state : states) {
        const StateHandle& handle = handle_of(state);
        if (handle.place == bind->place) bind->slots.abandon({&handle.slot, 1});
        if (handle.has_replicas) drop_replica(*bind, handle);
      }
    }
  }

  void iterate(const Batch& batch, States states) override {
    guarded([&] {
      update(Request::Iterate, arguments_, batch, states,
             [&](WireWriter& request, const UdfkitBatch& rows) {
               function_->put_batch(request, rows);
             });
    });
  }

  void merge(Input partials, std::int64_t row_count, States states) override {
    guarded([&] {
      update(Request::Merge, partials_, {{&partials, 1}, row_count}, states,
             [&](WireWriter& request, const UdfkitBatch& rows) {
               request.put(rows.row_count);
               request.put_column({*rows.arguments[0], partial_.given});
             });
    });
  }

  void combine(States sources, States targets) override {
    guarded([&] { combine_in_worker(sources, targets); });
  }

  ColumnView terminate_partial(States states) override {
    return guarded([&] { return answer(Request::TerminatePartial, states, joined_partials_); });
  }
  ColumnView terminate(States states) override {
    return guarded([&] { return answer(Request::Terminate, states, joined_results_); });
  }

  // Each is measured where it lies. One that has had no rows lies nowhere.
  void measure_states(States states, std::span<std::int64_t> sizes) override {
    std::ranges::fill(sizes, 0);
    guarded([&] {
      for (RemoteBind* bind : function_->binds()) measure_in(*bind, states, sizes);
    });
  }

 private:
  void measure_in(RemoteBind& bind, States states, std::span<std::int64_t> sizes) {
    std::vector<std::size_t> indexes;
    slots_.clear();
    for (std::size_t index = 0; index < states.size(); ++index) {
      if (handle_of(states[index]).place != bind.place) continue;
      indexes.push_back(index);
      slots_.push_back(handle_of(states[index]).slot);
    }
    for (std::size_t done = 0; done < slots_.size();) {
      const SlotSpan slots = paced(Request::Measure, SlotSpan(slots_).subspan(done));
      const auto read = [&](WireReader& reply) {
        const auto answers = reply.get_array<std::int64_t>();
        if (answers.size() != slots.size()) fail("its worker measured other states");
        for (const std::int64_t size : answers)
          sizes[indexes[done++]] = std::clamp<std::int64_t>(size, 0, largest_state);
      };
      call(
          bind, Request::Measure, slots, std::ssize(slots), [](WireWriter&) {}, read);
    }
  }

  // As in the host's own process, an instance that has failed takes no more calls.
  template <class Work>
  std::invoke_result_t<Work> guarded(Work work) {
    if (failure_) throw Error(*failure_);
    try {
      return work();
    } catch (const Error& error) {
      failure_ = error;
      throw;
    }
  }

  void combine_in_worker(States sources, States targets) {
    if (sources.size() != targets.size())
      fail("{}: the engine passed {} sources for {} targets", function_->call_text(),
           sources.size(), targets.size());
    RemoteBind& bind = bind_for(targets);
    move_to(bind, targets, slots_);
    Slots source_slots;
    const Slots spare = replicate_in(bind, sources, source_slots);
    for (std::size_t done = 0; done < slots_.size();) {
      const SlotSpan slots = paced(Request::Combine, SlotSpan(slots_).subspan(done));
      call(bind, Request::Combine, slots, std::ssize(slots), [&](WireWriter& request) {
        request.put_array(SlotSpan(source_slots).subspan(done, slots.size()));
      });
      done += slots.size();
    }
    abandon(bind, spare);
  }

  template <class Put>
  void update(Request request, Arguments& arguments, const Batch& batch, States states, Put put) {
    if (batch.row_count == 0) return;
    if (states.size() != 1 && std::ssize(states) != batch.row_count)
      fail("{}: the engine passed {} states for {} rows", function_->call_text(), states.size(),
           batch.row_count);
    RemoteBind& bind = bind_for(states);
    move_to(bind, states, slots_);
    for (std::int64_t first_row = 0; first_row < batch.row_count;) {
      const UdfkitBatch& rows =
          function_->prepare(arguments, batch, first_row, function_->paced_rows(request));
      const SlotSpan slots =
          slots_.size() == 1 ? slots_
                             : SlotSpan(slots_).subspan(static_cast<std::size_t>(first_row),
                                                        static_cast<std::size_t>(rows.row_count));
      try {
        call(bind, request, slots, rows.row_count, [&](WireWriter& writer) { put(writer, rows); });
      } catch (const Error& error) {
        rethrow_from_row(error, first_row);
      }
      first_row += rows.row_count;
    }
  }

  ColumnView answer(Request request, States states, JoinedResult& joined) {
    const auto ask_from = [&](std::int64_t done) {
      const States part = paced(request, states.subspan(static_cast<std::size_t>(done)));
      RemoteBind& bind = bind_for(part);
      const Slots spare = replicate_in(bind, part, slots_);
      const ResultPart answered = ask(bind, request, slots_);
      abandon(bind, spare);
      return answered;
    };
    return joined.gather(std::ssize(states), std::ref(ask_from));
  }

  ResultPart ask(RemoteBind& bind, Request request, SlotSpan slots) {
    const bool is_partial = request == Request::TerminatePartial;
    std::optional<ResultPart> answered;
    call(
        bind, request, slots, std::ssize(slots), [](WireWriter&) {},
        [&](WireReader& reply) {
          answered = {
              read_rows(reply, is_partial ? partial_result_ : result_,
                        is_partial ? partial_.given : function_->result_type(), std::ssize(slots)),
              reply.position()};
        });
    return *answered;
  }

  template <class Item>
  std::span<Item> paced(Request request, std::span<Item> items) const {
    return items.first(
        std::min(items.size(), static_cast<std::size_t>(function_->paced_rows(request))));
  }

  // Where the first of them lies, so that a thread's own states stay put.
  RemoteBind& bind_for(States states) const {
    if (function_->has_lost_state)
      fail("{}: some of its state was lost with a worker process", function_->call_text());
    for (void* state : states) {
      if (handle_of(state).place != 0) return function_->bind_at(handle_of(state).place);
    }
    return function_->bind_of_this_thread();
  }

  // The caller holds the mutex of the bind's slots.
  static void drop_replica(RemoteBind& bind, const StateHandle& handle) {
    std::uint32_t& replica = bind.slots.replica_of(handle.place, handle.slot);
    if (replica != SlotTable::none) bind.slots.abandon({&replica, 1});
    replica = SlotTable::none;
  }

  // False unless each state lies in that place and nowhere else, as it does in most batches.
  static bool find_slots_in(std::uint32_t place, States states, std::span<std::uint32_t> slots) {
    for (std::size_t index = 0; index < states.size(); ++index) {
      const StateHandle& handle = handle_of(states[index]);
      if (handle.place != place || handle.has_replicas.load(std::memory_order_relaxed))
        return false;
      slots[index] = handle.slot;
    }
    return true;
  }

  // For states that are about to change: each comes to lie in this worker, and nowhere else.
  void move_to(RemoteBind& bind, States states, Slots& slots) {
    slots.resize(states.size());
    if (find_slots_in(bind.place, states, slots)) return;
    for (void* state : states) {
      StateHandle& handle = handle_of(state);
      if (!handle.has_replicas.load(std::memory_order_relaxed)) continue;
      for (RemoteBind* other : function_->binds()) {
        const std::lock_guard lock(other->slots.mutex);
        drop_replica(*other, handle);
      }
      handle.has_replicas = false;
    }
    Transfers transfers;
    {
      const std::lock_guard lock(bind.slots.mutex);
      for (std::size_t index = 0; index < states.size(); ++index) {
        StateHandle& handle = handle_of(states[index]);
        if (handle.place != bind.place) {
          const std::uint32_t slot = bind.slots.take();
          if (handle.place != 0) add(transfers[handle.place], handle.slot, slot);
          handle.place = bind.place;
          handle.slot = slot;
        }
        slots[index] = handle.slot;
      }
    }
    try {
      copy(transfers, bind);
    } catch (...) {
      function_->has_lost_state = true;
      throw;
    }
    for (const auto& [place, transfer] : transfers)
      abandon(function_->bind_at(place), transfer.from);
  }

  // For states that are only read. A copy stays in this worker until its state changes, since a
  // moving window reads each state many times. Returns the slots to abandon after the call.
  Slots replicate_in(RemoteBind& bind, States states, Slots& slots) {
    Transfers transfers;
    Slots spare;
    slots.resize(states.size());
    {
      const std::lock_guard lock(bind.slots.mutex);
      for (std::size_t index = 0; index < states.size(); ++index) {
        StateHandle& handle = handle_of(states[index]);
        if (handle.place == bind.place) {
          slots[index] = handle.slot;
        } else if (handle.place == 0) {
          slots[index] = spare.emplace_back(bind.slots.take());
        } else {
          slots[index] = replica_for(bind, handle, transfers);
        }
      }
      // No other thread may use a copy before it is filled.
      for_each_replica(bind, transfers,
                       [](std::uint32_t& replica, std::uint32_t) { replica = SlotTable::none; });
    }
    if (transfers.empty()) return spare;
    copy(transfers, bind);
    const std::lock_guard lock(bind.slots.mutex);
    for_each_replica(bind, transfers, [&](std::uint32_t& replica, std::uint32_t filled) {
      if (replica == SlotTable::none) {
        replica = filled;
      } else {
        spare.push_back(filled);
      }
    });
    return spare;
  }

  static std::uint32_t replica_for(RemoteBind& bind, StateHandle& handle, Transfers& transfers) {
    std::uint32_t& replica = bind.slots.replica_of(handle.place, handle.slot);
    if (replica == SlotTable::none) {
      replica = bind.slots.take();
      add(transfers[handle.place], handle.slot, replica);
      handle.has_replicas = true;
    }
    return replica;
  }

  template <class Visit>
  static void for_each_replica(RemoteBind& bind, const Transfers& transfers, Visit visit) {
    for (const auto& [place, transfer] : transfers) {
      for (std::size_t index = 0; index < transfer.from.size(); ++index)
        visit(bind.slots.replica_of(place, transfer.from[index]), transfer.to[index]);
    }
  }

  static void add(Transfer& transfer, std::uint32_t from, std::uint32_t to) {
    transfer.from.push_back(from);
    transfer.to.push_back(to);
  }

  void copy(const Transfers& transfers, RemoteBind& target) {
    for (const auto& [place, transfer] : transfers) {
      for (std::size_t done = 0; done < transfer.from.size();) {
        const SlotSpan from = paced(Request::Merge, paced(Request::TerminatePartial,
                                                          SlotSpan(transfer.from).subspan(done)));
        const ColumnView partials =
            ask(function_->bind_at(place), Request::TerminatePartial, from).column;
        const auto count = static_cast<std::size_t>(partials.size());
        call(target, Request::Merge, SlotSpan(transfer.to).subspan(done, count), partials.size(),
             [&](WireWriter& request) {
               request.put(partials.size());
               request.put_column(partials);
             });
        done += count;
      }
    }
  }

  void call(RemoteBind& bind, Request request, SlotSpan slots, std::int64_t row_count,
            const Worker::Write& write, const Worker::Read& read = nullptr) const {
    Slots ended;
    const auto write_all = [&](WireWriter& writer) {
      {
        const std::lock_guard lock(bind.slots.mutex);
        ended = bind.slots.take_abandoned();
      }
      writer.put_array(SlotSpan(ended));
      writer.put_array(slots);
      write(writer);
    };
    function_->call_paced(bind, request, row_count, std::ref(write_all), read);
    const std::lock_guard lock(bind.slots.mutex);
    bind.slots.free(ended);
  }

  const std::shared_ptr<const FencedFunction> function_;
  Arguments arguments_;
  BoundArgument partial_;
  Arguments partials_;
  Result partial_result_;
  Result result_;
  JoinedResult joined_partials_;
  JoinedResult joined_results_;
  Slots slots_;
  std::optional<Error> failure_;
};

}  // namespace

std::unique_ptr<AggregateInstance> make_fenced_aggregate(
    std::shared_ptr<const FencedFunction> function) {
  return std::make_unique<FencedAggregate>(std::move(function));
}

}  // namespace udfkit::loader
