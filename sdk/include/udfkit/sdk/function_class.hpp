// From an author's class to its entry in the plugin's function table, with one compile error for
// each way to declare it wrongly.
#pragma once

#include <cstdint>
#include <type_traits>

#include "udfkit/sdk/aggregate.hpp"
#include "udfkit/sdk/scalar.hpp"
#include "udfkit/sdk/table.hpp"

namespace udfkit {

// Several classes of one kind under one name. Among typed ones the host picks by Hive's rules. If
// any is generic, the call goes to the first that fits the arguments as they are, or else to the
// last.
template <class... Classes>
struct Overloads {};

namespace detail {

template <class F>
constexpr int kind_of() {
  if constexpr (requires { shape_of(&F::evaluate); }) {
    return UDFKIT_KIND_SCALAR;
  } else if constexpr (Resumable<F> || requires { shape_of(&F::process); }) {
    return UDFKIT_KIND_TABLE;
  } else if constexpr (requires { shape_of(&F::iterate); }) {
    return UDFKIT_KIND_AGGREGATE;
  } else {
    return 0;
  }
}

template <class F, int Kind = kind_of<F>()>
struct Implementation;
template <class F>
struct Implementation<F, UDFKIT_KIND_SCALAR> : std::type_identity<Scalar<F>> {};
template <class F>
struct Implementation<F, UDFKIT_KIND_TABLE> : std::type_identity<Table<F>> {};
template <class F>
struct Implementation<F, UDFKIT_KIND_AGGREGATE> : std::type_identity<Aggregate<F>> {};

template <class F>
using ListOf = typename Implementation<F>::type::List;
template <class F>
using ResultOf = typename Implementation<F>::type::Result;

// The parameters and the result, found without instantiating code that would fail on them.
template <class F, int Kind = kind_of<F>()>
struct Outline : Producer<Method<&F::evaluate>> {};
template <class F>
struct Outline<F, UDFKIT_KIND_TABLE> : TableShape<F> {
  using Result = typename TableShape<F>::Output::Result;
};
template <class F>
struct Outline<F, UDFKIT_KIND_AGGREGATE> {
  using List = typename SplitFirst<typename Method<&F::iterate>::List>::Rest;
  using Result = typename Producer<Method<&F::terminate>>::Result;
};

template <class F>
concept HasAggregateMethods = requires(F& function, typename F::State& state,
                                       const typename F::State& other) {
  function.merge(state, other);
  shape_of(&F::terminate);
};

// A name is ambiguous in a class with both bases just when F has it too, public or not.
struct OptionalMethods {
  void initialize();
  void close();
  void display_string();
};
template <class F>
struct WithOptionalMethods : F, OptionalMethods {};

template <class F>
constexpr bool hides_optional_method() {
  if constexpr (std::is_final_v<F>) {
    return false;
  } else {
    using Both = WithOptionalMethods<F>;
    return (
               !requires { &Both::initialize; } && !requires { &F::initialize; }) ||
           (
               !requires { &Both::close; } && !requires { &F::close; } &&
               kind_of<F>() == UDFKIT_KIND_TABLE) ||
           (
               !requires { &Both::display_string; } && !requires { &F::display_string; });
  }
}

template <class F>
constexpr bool may_dangle() {
  if constexpr (kind_of<F>() == UDFKIT_KIND_SCALAR) return Method<&F::evaluate>::may_dangle();
  if constexpr (kind_of<F>() == UDFKIT_KIND_AGGREGATE) return Method<&F::terminate>::may_dangle();
  return false;
}

enum class Mistake {
  None,
  NoMethod,
  NotConstructible,
  BadInitialize,
  HiddenMethod,
  DanglingView,
  NoRows,
  IncompleteAggregate,
  NoPartial,
  BadParameter,
  BadResult,
  VariadicNotLast,
  DynamicWithoutInitialize,
};

template <class F>
constexpr Mistake mistake_in_types() {
  using List = typename Outline<F>::List;
  using Result = typename Outline<F>::Result;
  if (!List::are_sql_types()) return Mistake::BadParameter;
  if (!SqlType<Result>) return Mistake::BadResult;
  if (hides_optional_method<F>()) return Mistake::HiddenMethod;
  if (may_dangle<F>()) return Mistake::DanglingView;
  if (!List::variadic_is_last()) return Mistake::VariadicNotLast;
  if (!Generic<F> && (List::has_dynamic() || IsDynamic<Result>::value))
    return Mistake::DynamicWithoutInitialize;
  return Mistake::None;
}

template <class F>
constexpr Mistake mistake_in() {
  if constexpr (kind_of<F>() == 0) {
    return Mistake::NoMethod;
  } else if constexpr (!std::is_default_constructible_v<F>) {
    return Mistake::NotConstructible;
  } else if constexpr (!HasInitialize<F> && requires { &F::initialize; }) {
    return Mistake::BadInitialize;
  } else if constexpr (kind_of<F>() == UDFKIT_KIND_TABLE) {
    if constexpr (HasRows<F>) return mistake_in_types<F>();
    return Mistake::NoRows;
  } else if constexpr (kind_of<F>() == UDFKIT_KIND_AGGREGATE) {
    if constexpr (HasAggregateMethods<F>) {
      using State = typename F::State;
      if (!Method<&F::iterate>::template changes_first<State>() ||
          !Method<&F::merge>::template changes_first<State>()) {
        return Mistake::IncompleteAggregate;
      }
      if (!std::is_trivially_copyable_v<State> && !SqlType<State> && !HasOwnPartial<F>)
        return Mistake::NoPartial;
      return mistake_in_types<F>();
    }
    return Mistake::IncompleteAggregate;
  } else {
    return mistake_in_types<F>();
  }
}

template <class F>
constexpr bool is_well_declared() {
  constexpr Mistake mistake = mistake_in<F>();
  static_assert(
      mistake != Mistake::NoMethod,
      "udfkit: the class needs one public evaluate, process or iterate that is not a template or "
      "overloaded; put overloads in classes of their own, in udfkit::Overloads<A, B>");
  static_assert(mistake != Mistake::NotConstructible,
                "udfkit: the class needs a default constructor; set it up in initialize");
  static_assert(mistake != Mistake::BadInitialize,
                "udfkit: initialize takes one const udfkit::Call&");
  static_assert(
      mistake != Mistake::HiddenMethod,
      "udfkit: initialize, close and display_string must be public, and no template or overload");
  static_assert(mistake != Mistake::DanglingView,
                "udfkit: the returned view could point into a parameter that is gone by then; take "
                "that by const reference");
  static_assert(mistake != Mistake::NoRows,
                "udfkit: the first parameter of process or next must be udfkit::Rows<...>& or "
                "udfkit::AnyRows&");
  static_assert(
      mistake != Mistake::IncompleteAggregate,
      "udfkit: an aggregate needs a type State, iterate(State&, ...), merge(State&, const State&) "
      "and terminate(const State&)");
  static_assert(mistake != Mistake::NoPartial,
                "udfkit: a State that is neither trivially copyable nor a SQL type needs "
                "terminate_partial(const State&) and merge_partial(State&, partial)");
  static_assert(mistake != Mistake::BadParameter,
                "udfkit: a parameter has no SQL type; use bool, a signed integer, float, double, "
                "std::string_view, one of udfkit's types, or a std::optional of one");
  static_assert(mistake != Mistake::BadResult,
                "udfkit: the result has no SQL type; use bool, a signed integer, float, double, "
                "std::string, one of udfkit's types, or a std::optional of one");
  static_assert(mistake != Mistake::VariadicNotLast, "udfkit: Variadic must be the last parameter");
  static_assert(
      mistake != Mistake::DynamicWithoutInitialize,
      "udfkit: Value, Writer, AnyRows and Int128 need an initialize that returns a udfkit::Type");
  return mistake == Mistake::None;
}

template <class F>
bool accepts(const Call& call) {
  if constexpr (requires { F::accepts(call); }) {
    return F::accepts(call);
  } else {
    return ListOf<F>::fit(call);
  }
}

template <class F>
struct FunctionClass : FunctionClass<Overloads<F>> {};

template <class... F>
struct FunctionClass<Overloads<F...>> {
  static constexpr int kind() { return (kind_of<F>(), ...); }
  static constexpr bool is_generic() { return (Generic<F> || ...); }
  static constexpr std::size_t count() { return sizeof...(F); }

  static constexpr bool is_valid() {
    if constexpr ((is_well_declared<F>() && ...)) {
      constexpr bool agree = ((kind_of<F>() == kind()) && ...);
      static_assert(agree, "udfkit: overloads must be classes of one kind");
      return agree;
    }
    return false;
  }

  // Calls visit(std::type_identity<F>()) for each overload.
  static constexpr void for_each(auto visit) { (visit(std::type_identity<F>()), ...); }

  static constexpr UdfkitFunction table_entry(const char* class_name) {
    UdfkitFunction function{};
    function.size = sizeof function;
    function.class_name = class_name;
    if constexpr (is_valid()) {
      function.kind = kind();
      function.initialize = initialize;
      function.release = [](void* instance) { delete static_cast<Instance*>(instance); };
      function.get_display_string = get_display_string;
      if constexpr (kind() == UDFKIT_KIND_SCALAR) {
        function.evaluate = evaluate;
      } else if constexpr (kind() == UDFKIT_KIND_TABLE) {
        function.process = process;
        function.close = close;
      } else {
        add_aggregate_callbacks(function);
      }
    }
    return function;
  }

 private:
  static UdfkitStatus initialize(const UdfkitFunction*, const UdfkitCall* call,
                                 UdfkitBinding* binding, UdfkitError* error) {
    const UdfkitStatus status = guarded_step(error, [&] {
      std::int64_t signature = 0;
      for_each([&]<class Each>(std::type_identity<Each>) {
        const bool is_last = ++signature == sizeof...(F);
        if constexpr (is_generic()) {
          if (binding->instance != nullptr || !(is_last || accepts<Each>(Call(*call, *binding))))
            return;
        } else if (signature - 1 != call->signature) {
          return;
        }
        binding->instance =
            static_cast<Instance*>(new typename Implementation<Each>::type(*call, *binding));
      });
    });
    if (status != UDFKIT_OK && binding->release_shared != nullptr)
      binding->release_shared(binding->shared);
    return status;
  }

  static const char* get_display_string(void* instance, const char* name,
                                        const char* const* arguments) {
    try {
      return static_cast<Instance*>(instance)->display_string(name, arguments);
    } catch (...) {
      return nullptr;
    }
  }
};

}  // namespace detail
}  // namespace udfkit
