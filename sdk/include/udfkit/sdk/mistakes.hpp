// One compile error for each way to declare a class wrongly.
#pragma once

#include <type_traits>

#include "udfkit/sdk/aggregate.hpp"
#include "udfkit/sdk/scalar.hpp"
#include "udfkit/sdk/table.hpp"
#include "udfkit/sdk/variants.hpp"

namespace udfkit::detail {

// The parameters and the result, found without instantiating code that would fail on them.
template <class V, int Kind = kind_of<V>()>
struct Outline : Producer<ShapeOf<Evaluate<V>>> {};
template <class V>
struct Outline<V, UDFKIT_KIND_TABLE> : TableShape<V> {
  using Result = typename TableShape<V>::Output::Result;
};
template <class V>
struct Outline<V, UDFKIT_KIND_AGGREGATE> {
  using List = LaterParameters<Iterate<V>>;
  using Result = typename Producer<ShapeOf<Terminate<V>>>::Result;
};

template <class V>
using ListOf = typename V::template Given<typename Outline<V>::List>;
template <class V>
using ResultOf = typename Outline<V>::Result;

template <class V>
concept HasAggregateMethods = Exists<Terminate<V>> &&
    requires(typename V::Class& function, StateOf<V>& state, const StateOf<V>& other) {
  Merge<V>::call(function, state, other);
  requires ShapeOf<Iterate<V>>::template changes_first<StateOf<V>>();
  requires ShapeOf<Merge<V>>::template changes_first<StateOf<V>>();
};

// A name is ambiguous in a class with both bases just when F has it too, public or not.
struct OptionalMethods {
  void initialize();
  void close();
  void display_string();
};
template <class F>
struct WithOptionalMethods : F, OptionalMethods {};

template <class V, class F = typename V::Class>
constexpr bool hides_optional_method() {
  if constexpr (std::is_final_v<F>) {
    return false;
  } else {
    using Both = WithOptionalMethods<F>;
    constexpr bool lacks_initialize = requires { &Both::initialize; };
    constexpr bool lacks_close = requires { &Both::close; };
    constexpr bool lacks_display_string = requires { &Both::display_string; };
    constexpr bool shows_display_string = requires { &F::display_string; };
    return (!lacks_initialize && !Exists<Initialize<V>>) ||
           (!lacks_close && !Exists<Close<V>> && kind_of<V>() == UDFKIT_KIND_TABLE) ||
           (!lacks_display_string && !shows_display_string);
  }
}

template <class V>
constexpr bool may_dangle() {
  if constexpr (kind_of<V>() == UDFKIT_KIND_SCALAR) return ShapeOf<Evaluate<V>>::may_dangle();
  if constexpr (kind_of<V>() == UDFKIT_KIND_AGGREGATE) return ShapeOf<Terminate<V>>::may_dangle();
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
  ViewInState,
  BadParameter,
  BadResult,
  VariadicNotLast,
  DynamicWithoutInitialize,
};

template <class V>
constexpr Mistake mistake_in_types() {
  using List = typename Outline<V>::List;
  using Result = typename Outline<V>::Result;
  if (!List::are_sql_types()) return Mistake::BadParameter;
  if (!SqlType<Result>) return Mistake::BadResult;
  if (hides_optional_method<V>()) return Mistake::HiddenMethod;
  if (may_dangle<V>()) return Mistake::DanglingView;
  if (!List::variadic_is_last()) return Mistake::VariadicNotLast;
  if (!Generic<V> && IsDynamic<Result>::value && !V::Types::template has<PresentValue>() &&
      !V::Types::template has<AnyDecimal>())
    return Mistake::DynamicWithoutInitialize;
  return Mistake::None;
}

template <class V>
constexpr Mistake mistake_in_aggregate() {
  constexpr bool is_taken_apart = !std::is_trivially_copyable_v<StateOf<V>> && !HasOwnPartial<V>;
  // In a template the view is easy to miss, since it is called T.
  if constexpr (is_taken_apart || V::variable_count() > 0) {
    constexpr Portability portability = portability_of<StateOf<V>>();
    if (portability == Portability::HasView) return Mistake::ViewInState;
    if (portability == Portability::Opaque && is_taken_apart) return Mistake::NoPartial;
  }
  return mistake_in_types<V>();
}

template <class V>
constexpr Mistake mistake_in() {
  if constexpr (kind_of<V>() == 0) {
    return Mistake::NoMethod;
  } else if constexpr (!std::is_default_constructible_v<typename V::Class>) {
    return Mistake::NotConstructible;
  } else if constexpr (!HasInitialize<V> && Exists<Initialize<V>>) {
    return Mistake::BadInitialize;
  } else if constexpr (kind_of<V>() == UDFKIT_KIND_TABLE) {
    if constexpr (HasRows<V>) return mistake_in_types<V>();
    return Mistake::NoRows;
  } else if constexpr (kind_of<V>() == UDFKIT_KIND_AGGREGATE) {
    if constexpr (HasAggregateMethods<V>) return mistake_in_aggregate<V>();
    return Mistake::IncompleteAggregate;
  } else {
    return mistake_in_types<V>();
  }
}

// A class with a constructor cannot be looked into. If it allocates nothing and is larger for a
// string than for the first type, it holds the view.
template <class First, class V>
constexpr bool hides_view_in_state() {
  if constexpr (kind_of<V>() == UDFKIT_KIND_AGGREGATE &&
                V::Types::template has<std::string_view>()) {
    using State = StateOf<V>;
    if constexpr (std::is_class_v<State> && !std::is_aggregate_v<State>)
      return std::is_trivially_copyable_v<State> && sizeof(State) > sizeof(StateOf<First>);
  }
  return false;
}

constexpr Mistake first_mistake_in(TypeList<>) { return Mistake::NoMethod; }

template <class First, class... V>
constexpr Mistake first_mistake_in(TypeList<First, V...>) {
  Mistake first = mistake_in<First>();
  ((first = first == Mistake::None ? mistake_in<V>() : first), ...);
  if (first == Mistake::None && (hides_view_in_state<First, V>() || ...))
    return Mistake::ViewInState;
  return first;
}

template <class F>
constexpr bool is_well_declared() {
  constexpr Mistake mistake = first_mistake_in(typename Form<F>::Variants());
  static_assert(
      mistake != Mistake::NoMethod,
      "udfkit: the class needs one public evaluate, process or iterate, with at most two template "
      "parameters; put overloads in classes of their own, in udfkit::Overloads<A, B>");
  static_assert(mistake != Mistake::NotConstructible,
                "udfkit: the class needs a default constructor; set it up in initialize");
  static_assert(mistake != Mistake::BadInitialize,
                "udfkit: initialize takes one const udfkit::Call&");
  static_assert(mistake != Mistake::HiddenMethod,
                "udfkit: initialize, close and display_string must be public, and no overload");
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
                "udfkit: a State that is not made of plain values, standard containers and structs "
                "of up to 8 members needs terminate_partial(const State&) and "
                "merge_partial(State&, partial)");
  static_assert(mistake != Mistake::ViewInState,
                "udfkit: the State holds a view, which is gone after its row; keep a "
                "udfkit::Owned<T> in place of T, a std::string or a udfkit::OwnedValue");
  static_assert(mistake != Mistake::BadParameter,
                "udfkit: a parameter has no SQL type; use bool, a signed integer, float, double, "
                "std::string_view, one of udfkit's types, or a std::optional of one");
  static_assert(mistake != Mistake::BadResult,
                "udfkit: the result has no SQL type; use bool, a signed integer, float, double, "
                "std::string, one of udfkit's types, or a std::optional of one");
  static_assert(mistake != Mistake::VariadicNotLast, "udfkit: Variadic must be the last parameter");
  static_assert(mistake != Mistake::DynamicWithoutInitialize,
                "udfkit: a result of Value, Writer, AnyRows or Int128 needs an initialize that "
                "returns a udfkit::Type; a template's T needs none");
  return mistake == Mistake::None;
}

}  // namespace udfkit::detail
