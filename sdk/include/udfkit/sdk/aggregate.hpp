// Aggregate functions: a class with a `State`, `iterate`, `merge` and `terminate`.
#pragma once

#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <string>
#include <type_traits>

#include "udfkit/sdk/instance.hpp"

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
};

// The host moves states bytewise, which std::string and std::map do not survive.
template <class State>
struct StateStorage {
  enum : bool { is_plain = false };
  using Stored = State*;

  static State& get(void* memory) { return **static_cast<State**>(memory); }
  static void create(void* memory) { *static_cast<State**>(memory) = new State{}; }
  static void destroy(void* memory) { delete &get(memory); }
};

template <class State>
requires(std::is_trivially_copyable_v<State> && alignof(State) <= 64) struct StateStorage<State> {
  enum : bool { is_plain = true };
  using Stored = State;

  static State& get(void* memory) { return *static_cast<State*>(memory); }
  static void destroy(void*) {}

  static void create(void* memory) {
    std::memset(memory, 0, sizeof(State));  // Padding goes out with the partial.
    new (memory) State{};
  }
};

template <class F>
concept HasOwnPartial = requires {
  &F::terminate_partial;
  &F::merge_partial;
};

// How a state crosses to another process. By default a plain state goes as its bytes.
template <class F, class State = typename F::State>
struct Partial {
  using Given = Binary;
  using Result = Binary;

  static void write(F&, const State& state, UdfkitColumn& column, std::int64_t row) {
    Codec<Binary>::write(column, row, {{reinterpret_cast<const char*>(&state), sizeof state}});
  }

  static void merge(F& function, State& state, Binary partial) {
    if (partial.bytes.size() != sizeof(State)) throw Error("got a partial of another function");
    State other{};
    std::memcpy(static_cast<void*>(&other), partial.bytes.data(), sizeof other);
    function.merge(state, other);
  }
};

template <class F, class State>
requires(SqlType<State> && !HasOwnPartial<F>) struct Partial<F, State> {
  using Given = State;
  using Result = State;

  static void write(F&, const State& state, UdfkitColumn& column, std::int64_t row) {
    Codec<State>::write(column, row, state);
  }

  static void merge(F& function, State& state, const State& partial) {
    function.merge(state, partial);
  }
};

template <HasOwnPartial F, class State>
struct Partial<F, State> {
  using Output = Producer<Method<&F::terminate_partial>>;
  using AfterState = typename SplitFirst<typename Method<&F::merge_partial>::List>::Rest;
  using Given = typename SplitFirst<AfterState>::First;
  using Result = typename Output::Result;

  static void write(F& function, const State& state, UdfkitColumn& column, std::int64_t row) {
    Output::produce(column, row, {}, [&](auto&... writer) -> decltype(auto) {
      return function.terminate_partial(writer..., state);
    });
  }

  static void merge(F& function, State& state, const Given& partial) {
    function.merge_partial(state, partial);
  }
};

template <class F>
class Aggregate final : public InstanceOf<F, AggregateCalls> {
  using State = typename F::State;
  using Storage = StateStorage<State>;
  using Output = Producer<Method<&F::terminate>>;

 public:
  using List = typename SplitFirst<typename Method<&F::iterate>::List>::Rest;
  using Result = typename Output::Result;

  Aggregate(const UdfkitCall& call, UdfkitBinding& binding) {
    this->template initialize<List, Result>(call, binding);
    if constexpr (IsDynamic<typename Partial<F>::Result>::value) {
      partial_type_ = Type(this->function().partial_type(Call(call, binding))).spelling();
    } else {
      partial_type_ = spelling_of<typename Partial<F>::Result>();
    }
    binding.partial_type = partial_type_.c_str();
    binding.state_is_plain = Storage::is_plain;
    binding.state_size = sizeof(typename Storage::Stored);  // NOLINT(bugprone-sizeof-expression)
    binding.state_alignment = alignof(typename Storage::Stored);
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
    F& function = this->function();
    std::int64_t row = 0;
    const auto iterate_into = [&]<bool InBlocks>(std::bool_constant<InBlocks>, auto state_of_row)
        __attribute__((always_inline)) {
      const auto iterate_row = [&](const auto&... values) __attribute__((always_inline)) {
        function.iterate(state_of_row(), values...);
        return true;
      };
      List::template for_each_row<InBlocks>(this->arguments_of(batch), row, iterate_row,
                                            ignore_gap);
    };
    try {
      if (states.size() > 1) {
        iterate_into(std::true_type(), [&]() -> State& {
          return Storage::get(states[static_cast<std::size_t>(row)]);
        });
      } else if constexpr (Storage::is_plain && sizeof(State) <= 64) {
        // A local stays in registers, which blocks of rows would run out of.
        State state = Storage::get(states[0]);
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
    using Given = typename Partial<F>::Given;
    std::int64_t row = 0;
    const auto merge_row = [&](const Given& partial) {
      void* state = states[states.size() > 1 ? static_cast<std::size_t>(row) : 0];
      Partial<F>::merge(this->function(), Storage::get(state), partial);
      return true;
    };
    if (!Codec<Given>::matches(*partials.argument_types[0])) {
      throw Error("merge_partial takes " + spelling_of<Given>() + ", but the partial is " +
                  partial_type_);
    }
    Parameters<Given>::for_each_row({&partials, false}, row, merge_row, ignore_gap);
  }

  void combine(States sources, States targets) override {
    for (std::size_t index = 0; index < sources.size(); ++index) {
      const State& source = Storage::get(sources[index]);
      this->function().merge(Storage::get(targets[index]), source);
    }
  }

  UdfkitStatus terminate_partial(States states, UdfkitResult& result) override {
    return write_each(states, result, [&](const State& state, std::int64_t row) {
      Partial<F>::write(this->function(), state, *result.column, row);
    });
  }

  UdfkitStatus terminate(States states, UdfkitResult& result) override {
    if constexpr (Generic<F>) check_result_type<Result>(*result.column);
    return write_each(states, result, [&](const State& state, std::int64_t row) {
      Output::produce(*result.column, row, {}, [&](auto&... writer) -> decltype(auto) {
        return this->function().terminate(writer..., state);
      });
    });
  }

 private:
  static UdfkitStatus write_each(States states, UdfkitResult& result, auto write) {
    result.row_count = 0;
    for (void* state : states) {
      if (result.is_full != 0) return UDFKIT_MORE;
      write(Storage::get(state), result.row_count++);
    }
    return UDFKIT_OK;
  }

  std::string partial_type_;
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
}

}  // namespace udfkit::detail
