// Each call runs in one worker. States that lie in others are first brought there as partials.
#include "fence/fenced_instances.hpp"
#include "text/fail.hpp"

namespace udfkit::loader {
namespace {

using Slots = std::vector<std::uint32_t>;
using SlotSpan = std::span<const std::uint32_t>;

StateHandle& handle_of(void* state) { return *static_cast<StateHandle*>(state); }

std::uint32_t new_slot(RemoteBind& bind) {
  const std::lock_guard lock(bind.mutex);
  if (bind.free_slots.empty()) return bind.slot_count++;
  const std::uint32_t slot = bind.free_slots.back();
  bind.free_slots.pop_back();
  return slot;
}

void abandon(RemoteBind& bind, SlotSpan slots) {
  const std::lock_guard lock(bind.mutex);
  bind.abandoned_slots.insert(bind.abandoned_slots.end(), slots.begin(), slots.end());
}

class FencedAggregate final : public AggregateInstance {
 public:
  explicit FencedAggregate(std::shared_ptr<const FencedFunction> function)
      : function_(std::move(function)),
        arguments_(function_->make_arguments()),
        partial_{function_->partial_type(), function_->partial_type()},
        partials_({&partial_, 1}, {1}, false),
        partial_result_(nullptr, function_->partial_type(), -1),
        result_(nullptr, function_->result_type(), -1) {}

  void create_states(States states) override {
    for (void* state : states) new (state) StateHandle();
  }

  void destroy_states(States states) noexcept override {
    for (void* state : states) {
      const StateHandle& handle = handle_of(state);
      if (handle.place != 0) abandon(function_->bind_at(handle.place), {&handle.slot, 1});
    }
  }

  void iterate(const Batch& batch, States states) override {
    update(
        Request::Iterate, arguments_, batch, states,
        [&](WireWriter& request, const UdfkitBatch& rows) { function_->put_batch(request, rows); });
  }

  void merge(Input partials, std::int64_t row_count, States states) override {
    update(Request::Merge, partials_, {{&partials, 1}, row_count}, states,
           [&](WireWriter& request, const UdfkitBatch& rows) {
             request.put(rows.row_count);
             request.put_column({*rows.arguments[0], partial_.given});
           });
  }

  void combine(States sources, States targets) override {
    if (sources.size() != targets.size())
      fail("{}: the engine passed {} sources for {} targets", function_->call_text(),
           sources.size(), targets.size());
    RemoteBind& bind = bind_for({targets, sources});
    bring(bind, targets, true, slots_);
    Slots source_slots;
    const Slots copies = bring(bind, sources, false, source_slots);
    call(bind, Request::Combine, slots_,
         [&](WireWriter& request) { request.put_array(SlotSpan(source_slots)); });
    abandon(bind, copies);
  }

  ColumnView terminate_partial(States states) override {
    return answer(Request::TerminatePartial, states);
  }
  ColumnView terminate(States states) override { return answer(Request::Terminate, states); }

 private:
  template <class Put>
  void update(Request request, Arguments& arguments, const Batch& batch, States states, Put put) {
    if (batch.row_count == 0) return;
    if (states.size() != 1 && std::ssize(states) != batch.row_count)
      fail("{}: the engine passed {} states for {} rows", function_->call_text(), states.size(),
           batch.row_count);
    RemoteBind& bind = bind_for({states});
    bring(bind, states, true, slots_);
    for (std::int64_t first_row = 0; first_row < batch.row_count;) {
      const UdfkitBatch& rows = function_->prepare(arguments, batch, first_row);
      const SlotSpan slots =
          slots_.size() == 1 ? slots_
                             : SlotSpan(slots_).subspan(static_cast<std::size_t>(first_row),
                                                        static_cast<std::size_t>(rows.row_count));
      try {
        call(bind, request, slots, [&](WireWriter& writer) { put(writer, rows); });
      } catch (const Error& error) {
        rethrow_from_row(error, first_row);
      }
      first_row += rows.row_count;
    }
  }

  ColumnView answer(Request request, States states) {
    RemoteBind& bind = bind_for({states});
    const Slots copies = bring(bind, states, false, slots_);
    const ColumnView column = ask(bind, request, slots_);
    abandon(bind, copies);
    return column;
  }

  ColumnView ask(RemoteBind& bind, Request request, SlotSpan slots) {
    const bool is_partial = request == Request::TerminatePartial;
    std::optional<ColumnView> column;
    call(
        bind, request, slots, [](WireWriter&) {},
        [&](WireReader& reply) {
          column =
              read_rows(reply, is_partial ? partial_result_ : result_,
                        is_partial ? partial_.given : function_->result_type(), std::ssize(slots));
        });
    return *column;
  }

  // Where the first of them lies, so that a thread's own states stay put.
  RemoteBind& bind_for(std::initializer_list<States> lists) const {
    if (function_->has_lost_state)
      fail("{}: some of its state was lost with a worker process", function_->call_text());
    for (const States states : lists) {
      for (void* state : states) {
        if (handle_of(state).place != 0) return function_->bind_at(handle_of(state).place);
      }
    }
    return function_->bind_of_this_thread();
  }

  // Gives each state a slot in this worker. A state that is not moved is copied; returns those
  // slots.
  Slots bring(RemoteBind& bind, States states, bool moves, Slots& slots) {
    std::map<std::uint32_t, std::pair<Slots, Slots>> transfers;  // By place: there, and here.
    Slots copies;
    slots.resize(states.size());
    for (std::size_t index = 0; index < states.size(); ++index) {
      StateHandle& handle = handle_of(states[index]);
      slots[index] = handle.place == bind.place ? handle.slot : new_slot(bind);
      if (handle.place == bind.place) continue;
      if (handle.place != 0) {
        transfers[handle.place].first.push_back(handle.slot);
        transfers[handle.place].second.push_back(slots[index]);
      }
      moves ? void(handle = {bind.place, slots[index]}) : copies.push_back(slots[index]);
    }
    try {
      for (const auto& [place, transfer] : transfers) {
        RemoteBind& source = function_->bind_at(place);
        copy(source, transfer.first, bind, transfer.second);
        if (moves) abandon(source, transfer.first);
      }
    } catch (...) {
      if (moves) function_->has_lost_state = true;
      throw;
    }
    return copies;
  }

  void copy(RemoteBind& source, SlotSpan from, RemoteBind& target, SlotSpan to) {
    for (std::size_t done = 0; done < from.size();) {
      const ColumnView partials = ask(source, Request::TerminatePartial, from.subspan(done));
      call(target, Request::Merge, to.subspan(done, static_cast<std::size_t>(partials.size())),
           [&](WireWriter& request) {
             request.put(partials.size());
             request.put_column(partials);
           });
      done += static_cast<std::size_t>(partials.size());
    }
  }

  void call(RemoteBind& bind, Request request, SlotSpan slots, const Worker::Write& write,
            const Worker::Read& read = nullptr) const {
    Slots ended;
    const auto write_all = [&](WireWriter& writer) {
      {
        const std::lock_guard lock(bind.mutex);
        ended.swap(bind.abandoned_slots);
      }
      writer.put_array(SlotSpan(ended));
      writer.put_array(slots);
      write(writer);
    };
    function_->call(bind, request, std::ref(write_all), read);
    const std::lock_guard lock(bind.mutex);
    bind.free_slots.insert(bind.free_slots.end(), ended.begin(), ended.end());
  }

  const std::shared_ptr<const FencedFunction> function_;
  Arguments arguments_;
  BoundArgument partial_;
  Arguments partials_;
  Result partial_result_;
  Result result_;
  Slots slots_;
};

}  // namespace

std::unique_ptr<AggregateInstance> make_fenced_aggregate(
    std::shared_ptr<const FencedFunction> function) {
  return std::make_unique<FencedAggregate>(std::move(function));
}

}  // namespace udfkit::loader
