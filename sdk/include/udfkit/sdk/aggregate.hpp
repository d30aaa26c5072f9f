// Aggregate functions: a class with a `State`, `iterate`, `merge` and `terminate`.
#pragma once

#include <cstdint>
#include <cstring>
#include <exception>
#include <new>
#include <span>
#include <string>
#include <type_traits>

#include "udfkit/sdk/instance.hpp"
#include "udfkit/sdk/memory.hpp"
#include "udfkit/sdk/state_bytes.hpp"

namespace udfkit::detail {

using States = std::span<void* const>;

class AggregateCalls : public Instance {
 public:
  virtual void create_states(States states) = 0;
  virtual void destroy_states(States states) = 0;
  virtual void iterate(const UdfkitBatch& batch, States states, UdfkitError& error) = 0;
  virtual void merge(const UdfkitBatch& partials, States states) = 0;
  virtual void combine(States sources, States targets) = 0;
  virtual UdfkitStatus terminate_partial(States states, UdfkitResult& result) = 0;
  virtual UdfkitStatus terminate(States states, UdfkitResult& result) = 0;
  virtual void measure_states(States states, std::int64_t* sizes) = 0;

 protected:
  [[gnu::noinline]] void set_partial_type(UdfkitBinding& binding, std::string_view spelling) {
    partial_type_ = spelling;
    binding.partial_type = partial_type_.c_str();
  }

  const std::string& partial_type() const { return partial_type_; }

 private:
  std::string partial_type_;
};

// The host moves states bytewise, which std::string and std::map do not survive.
template <class State>
struct StateStorage {
  enum : bool { is_plain = false };
  using Stored = State*;

  static State& get(void* memory) { return **static_cast<State**>(memory); }
  static void create(void* memory) { *static_cast<State**>(memory) = new State{}; }
  static void destroy(void* memory) { delete &get(memory); }
  static std::size_t measure(void* memory) {
    return allocated(sizeof(State)) + heap_size(get(memory));
  }
};

template <class State>
requires(std::is_trivially_copyable_v<State> && alignof(State) <= 64) struct StateStorage<State> {
  enum : bool { is_plain = true };
  using Stored = State;

  static State& get(void* memory) { return *static_cast<State*>(memory); }
  static void destroy(void*) {}
  static std::size_t measure(void*) { return 0; }

  static void create(void* memory) {
    std::memset(memory, 0, sizeof(State));  // Padding goes out with the partial.
    new (memory) State{};
  }
};

template <class V>
using StateOf = FirstParameter<Iterate<V>>;

template <class V>
concept HasOwnPartial = Exists<TerminatePartial<V>> && Exists<MergePartial<V>>;

template <class V>
void merge_states(typename V::Class& function, StateOf<V>& state, const StateOf<V>& other) {
  Merge<V>::call(function, state, other);
}

// How a state crosses to another process. It is a binary even if the state is a std::string, whose
// bytes need not be text.
template <class V, class Class = typename V::Class, class State = StateOf<V>>
struct Partial {
  using Given = Binary;
  using Result = Binary;

  static void write(Class&, const State& state, UdfkitColumn& column, std::int64_t row) {
    if constexpr (std::is_trivially_copyable_v<State>) {
      Codec<Binary>::write(column, row, {{reinterpret_cast<const char*>(&state), sizeof state}});
    } else {
      std::string bytes;
      StateBytes::write(bytes, state);
      Codec<Binary>::write(column, row, {bytes});
    }
  }

  static void merge(Class& function, State& state, Binary partial) {
    State other{};
    StateBytes::read(partial.bytes, other);
    if (!partial.bytes.empty()) StateBytes::refuse_partial();
    merge_states<V>(function, state, other);
  }
};

template <HasOwnPartial V, class Class, class State>
struct Partial<V, Class, State> {
  using Output = Producer<ShapeOf<TerminatePartial<V>>>;
  using Given = typename SplitFirst<LaterParameters<MergePartial<V>>>::First;
  using Result = typename Output::Result;

  static void write(Class& function, const State& state, UdfkitColumn& column, std::int64_t row) {
    Output::produce(column, row, SliceSource(), [&](auto&... writer) -> decltype(auto) {
      return TerminatePartial<V>::call(function, writer..., state);
    });
  }

  static void merge(Class& function, State& state, const Given& partial) {
    MergePartial<V>::call(function, state, partial);
  }
};

template <class V>
class Aggregate final : public InstanceOf<V, AggregateCalls> {
  using State = StateOf<V>;
  using Storage = StateStorage<State>;
  using Output = Producer<ShapeOf<Terminate<V>>>;

 public:
  using List = typename V::template Given<LaterParameters<Iterate<V>>>;
  using Result = typename Output::Result;

  explicit Aggregate(const CallSite& site) {
    this->template initialize<List, Result>(site);
    UdfkitBinding& binding = site.binding;
    if constexpr (IsDynamic<typename Partial<V>::Result>::value) {
      static_assert(
          requires { &V::Class::partial_type; },
          "udfkit: a partial that holds a Value, or a template's T, needs "
          "udfkit::Type partial_type(const udfkit::Call&); the automatic one does not");
      this->set_partial_type(
          binding, Type(this->function().partial_type(Call(site.call, binding))).spelling());
    } else {
      constexpr auto spelling =
          make_text([](TextSink& out) { Codec<typename Partial<V>::Result>::spell(out); });
      this->set_partial_type(binding, spelling.text);
    }
    binding.state_is_plain = Storage::is_plain;
    binding.state_size = sizeof(typename Storage::Stored);  // NOLINT(bugprone-sizeof-expression)
    binding.state_alignment = alignof(typename Storage::Stored);
  }

  void measure_states(States states, std::int64_t* sizes) override {
    for (void* state : states) *sizes++ = static_cast<std::int64_t>(Storage::measure(state));
  }

  void create_states(States states) override {
    std::size_t created = 0;
    try {
      for (; created < states.size(); ++created) Storage::create(states[created]);
    } catch (...) {
      destroy_states(states.first(created));
      throw;
    }
  }

  void destroy_states(States states) override {
    for (void* state : states) Storage::destroy(state);
  }

  void iterate(const UdfkitBatch& batch, States states, UdfkitError& error) override {
    auto& function = this->function();
    std::int64_t row = 0;
    const auto iterate_into = [&]<bool InBlocks>(std::bool_constant<InBlocks>, auto state_of_row)
        __attribute__((always_inline)) {
      const auto iterate_row = [&](const auto&... values) __attribute__((always_inline)) {
        Iterate<V>::call(function, state_of_row(), values...);
        return true;
      };
      List::template for_each_row<InBlocks>(this->template arguments_of<List>(batch), row,
                                            iterate_row, ignore_gap);
    };
    try {
      if constexpr (!Storage::is_plain) {
        // Such a state is slow anyway, and one short loop compiles much faster.
        const std::size_t mask = states.size() > 1 ? SIZE_MAX : 0;
        iterate_into(std::false_type(), [&]() -> State& {
          return Storage::get(states[static_cast<std::size_t>(row) & mask]);
        });
      } else if (states.size() > 1) {
        iterate_into(std::true_type(), [&]() -> State& {
          return Storage::get(states[static_cast<std::size_t>(row)]);
        });
      } else if constexpr (sizeof(State) <= 64) {
        // A local stays in registers, which blocks of rows would run out of.
        State state = Storage::get(states[0]);
        if constexpr (sizeof(State) <= 16) iterate_in_parts(batch, state, row);
        iterate_into(std::false_type(), [&]() -> State& { return state; });
        std::memcpy(states[0], &state, sizeof state);
      } else {
        iterate_into(std::false_type(), [&]() -> State& { return Storage::get(states[0]); });
      }
    } catch (...) {
      error.row = row;
      throw;
    }
  }

  void merge(const UdfkitBatch& partials, States states) override {
    using Given = typename Partial<V>::Given;
    std::int64_t row = 0;
    const auto merge_row = [&](const Given& partial) {
      void* state = states[states.size() > 1 ? static_cast<std::size_t>(row) : 0];
      Partial<V>::merge(this->function(), Storage::get(state), partial);
      return true;
    };
    if (HasOwnPartial<V> && !Codec<Given>::matches(*partials.argument_types[0])) {
      throw Error("merge_partial takes " + spelling_of<Given>() + ", but the partial is " +
                  this->partial_type());
    }
    Parameters<Given>::template for_each_row<false>({&partials, false}, row, merge_row, ignore_gap);
  }

  void combine(States sources, States targets) override {
    for (std::size_t index = 0; index < sources.size(); ++index)
      merge_states<V>(this->function(), Storage::get(targets[index]), Storage::get(sources[index]));
  }

  UdfkitStatus terminate_partial(States states, UdfkitResult& result) override {
    return write_each(states, result, [&](const State& state, std::int64_t row) {
      Partial<V>::write(this->function(), state, *result.column, row);
    });
  }

  UdfkitStatus terminate(States states, UdfkitResult& result) override {
    if constexpr (Generic<V>) check_result_type<Result>(*result.column);
    return write_each(states, result, [&](const State& state, std::int64_t row) {
      Output::produce(*result.column, row, SliceSource(), [&](auto&... writer) -> decltype(auto) {
        return Terminate<V>::call(this->function(), writer..., state);
      });
    });
  }

 private:
  // Each step on one state waits for the one before, but steps on several states overlap. A small
  // batch stays whole, so that its sums have the same last digits as an engine's own.
  [[gnu::always_inline]] void iterate_in_parts(const UdfkitBatch& batch, State& state,
                                               std::int64_t& row) {
    constexpr std::int64_t least_rows = 4096;
    if (batch.row_count < least_rows) return;
    auto& function = this->function();
    State parts[] = {state, State{}, State{}, State{}};
    try {
      List::template for_each_row_of_parts<std::size(parts)>(
          this->template arguments_of<List>(batch),
          row, [&](std::size_t part, const auto&... values) __attribute__((always_inline)) {
            Iterate<V>::call(function, parts[part], values...);
          });
      if (row == 0) return;
      for (const State& later : std::span(parts).subspan(1))
        merge_states<V>(function, parts[0], later);
    } catch (const std::exception&) {
      // The plain loop then starts afresh, and finds the first row that fails.
      row = 0;
      return;
    }
    std::memcpy(static_cast<void*>(&state), parts, sizeof state);
  }

  static UdfkitStatus write_each(States states, UdfkitResult& result, auto write) {
    result.row_count = 0;
    for (void* state : states) {
      if (result.is_full != 0) return UDFKIT_MORE;
      write(Storage::get(state), result.row_count++);
    }
    return UDFKIT_OK;
  }
};

inline AggregateCalls& aggregate_of(void* instance) {
  return *static_cast<AggregateCalls*>(static_cast<Instance*>(instance));
}

inline States states_of(void* const* states, std::int64_t count) {
  return {states, static_cast<std::size_t>(count)};
}

inline UdfkitStatus guarded_step(UdfkitError* error, auto step) {
  return guarded(*error, [&] {
    step();
    return UDFKIT_OK;
  });
}

constexpr void add_aggregate_callbacks(UdfkitFunction& function) {
  using Pointers = void* const*;
  function.create_states = [](void* self, Pointers states, std::int64_t count, UdfkitError* error) {
    return guarded_step(error, [&] { aggregate_of(self).create_states(states_of(states, count)); });
  };
  function.destroy_states = [](void* self, Pointers states, std::int64_t count) {
    aggregate_of(self).destroy_states(states_of(states, count));
  };
  function.iterate = [](void* self, const UdfkitBatch* batch, Pointers states, std::int64_t count,
                        UdfkitError* error) {
    return guarded_step(
        error, [&] { aggregate_of(self).iterate(*batch, states_of(states, count), *error); });
  };
  function.merge = [](void* self, const UdfkitBatch* batch, Pointers states, std::int64_t count,
                      UdfkitError* error) {
    return guarded_step(error, [&] { aggregate_of(self).merge(*batch, states_of(states, count)); });
  };
  function.combine = [](void* self, Pointers sources, Pointers targets, std::int64_t count,
                        UdfkitError* error) {
    return guarded_step(error, [&] {
      aggregate_of(self).combine(states_of(sources, count), states_of(targets, count));
    });
  };
  function.terminate_partial = [](void* self, Pointers states, UdfkitResult* result,
                                  UdfkitError* error) {
    return guarded(*error, [&] {
      return aggregate_of(self).terminate_partial(states_of(states, result->row_count), *result);
    });
  };
  function.terminate = [](void* self, Pointers states, UdfkitResult* result, UdfkitError* error) {
    return guarded(*error, [&] {
      return aggregate_of(self).terminate(states_of(states, result->row_count), *result);
    });
  };
  function.measure_states = [](void* self, Pointers states, std::int64_t count, std::int64_t* sizes,
                               UdfkitError* error) {
    return guarded_step(
        error, [&] { aggregate_of(self).measure_states(states_of(states, count), sizes); });
  };
}

}  // namespace udfkit::detail
