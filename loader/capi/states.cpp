// Aggregate states that the engine holds. Each handle is the state's own address.
#include "binds.hpp"

using namespace udfkit::capi;
namespace loader = udfkit::loader;

namespace {

loader::States states_of(std::int64_t count, UdfkitState* const* states) {
  return {reinterpret_cast<void* const*>(states), checked_count(count)};
}

loader::AggregateInstance& aggregate_of(UdfkitInstance* instance) {
  return instance->use(instance->groups).instance();
}

loader::States states_to_answer_for(std::int64_t count, UdfkitState* const* states) {
  if (count < 1) throw loader::Error("the engine asked for the answers of no states");
  return states_of(count, states);
}

}  // namespace

loader::StatePool& Bind::state_pool() const {
  const std::lock_guard lock(mutex);
  if (pool) return *pool;
  auto made = std::make_unique<loader::StatePool>(*function);
  const loader::ForkDelay delay;
  return *(pool = std::move(made));
}

const UdfkitFailure* udfkit_make_states(UdfkitInstance* instance, int64_t count,
                                        UdfkitState** states) {
  return guarded([&] {
    loader::AggregateInstance& aggregate = aggregate_of(instance);
    std::vector<void*> made(checked_count(count));
    instance->bind->state_pool().create(aggregate, made);
    for (void* state : made) *states++ = static_cast<UdfkitState*>(state);
  });
}

const UdfkitFailure* udfkit_reset_states(UdfkitInstance* instance, int64_t count,
                                         UdfkitState* const* states) {
  return guarded([&] {
    loader::AggregateInstance& aggregate = aggregate_of(instance);
    instance->bind->state_pool().reset(aggregate, states_of(count, states));
  });
}

void udfkit_free_states(UdfkitInstance* instance, int64_t count, UdfkitState* const* states) {
  for (std::int64_t first = 0, end = 0; states != nullptr && first < count; first = end + 1) {
    end = std::find(states + first, states + count, nullptr) - states;
    if (end > first)
      instance->bind->state_pool().destroy(instance->groups->instance(),
                                           states_of(end - first, states + first));
  }
}

const UdfkitFailure* udfkit_iterate_states(UdfkitInstance* instance,
                                           const ArrowArray* const* arguments, int64_t row_count,
                                           int64_t count, UdfkitState* const* states) {
  return guarded([&] {
    aggregate_of(instance).iterate(instance->batch_of(arguments, row_count),
                                   states_of(count, states));
  });
}

const UdfkitFailure* udfkit_merge_states(UdfkitInstance* instance, const ArrowArray* partials,
                                         int64_t count, UdfkitState* const* states) {
  return guarded([&] {
    loader::AggregateInstance& aggregate = aggregate_of(instance);
    const loader::Input input = instance->bind->partials_in(partials);
    aggregate.merge(input, partials->length, states_of(count, states));
  });
}

const UdfkitFailure* udfkit_combine_states(UdfkitInstance* instance, int64_t count,
                                           UdfkitState* const* sources,
                                           UdfkitState* const* targets) {
  return guarded([&] {
    aggregate_of(instance).combine(states_of(count, sources), states_of(count, targets));
  });
}

const UdfkitFailure* udfkit_terminate_partial_states(UdfkitInstance* instance, int64_t count,
                                                     UdfkitState* const* states,
                                                     ArrowArray* partials) {
  return guarded([&] {
    loader::AggregateInstance& aggregate = aggregate_of(instance);
    export_result(aggregate.terminate_partial(states_to_answer_for(count, states)), aggregate,
                  *partials);
  });
}

const UdfkitFailure* udfkit_terminate_states(UdfkitInstance* instance, int64_t count,
                                             UdfkitState* const* states, ArrowArray* result) {
  return guarded([&] {
    loader::AggregateInstance& aggregate = aggregate_of(instance);
    export_result(aggregate.terminate(states_to_answer_for(count, states)), aggregate, *result);
  });
}

const UdfkitFailure* udfkit_measure_states(UdfkitInstance* instance, int64_t count,
                                           UdfkitState* const* states, int64_t* sizes) {
  return guarded([&] {
    const std::span all_sizes(sizes, checked_count(count));
    aggregate_of(instance).measure_states(states_of(count, states), all_sizes);
    for (std::int64_t& size : all_sizes)
      size += static_cast<std::int64_t>(instance->bind->function->state_layout().size);
  });
}
