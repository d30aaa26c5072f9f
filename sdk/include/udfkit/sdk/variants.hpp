// The types that a template is compiled for.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "udfkit/sdk/any_value.hpp"
#include "udfkit/sdk/methods.hpp"
#include "udfkit/sdk/writers.hpp"

namespace udfkit {
namespace detail {

// Only Comparable tells this from a PresentValue, which is how the SDK notices that concept.
struct NotComparable : PresentValue {
  using PresentValue::PresentValue;
};
template <>
struct Codec<NotComparable> : Codec<PresentValue> {};
template <>
struct WriterFor<NotComparable> : WriterFor<PresentValue> {};
template <>
struct OwnerOf<NotComparable> : OwnerOf<PresentValue> {};

}  // namespace detail

// A whole number, a float or a double. A decimal or a string comes as a double.
template <class T>
concept Number = detail::SqlInteger<T> || std::floating_point<T>;

// Any type. A string beside a number is compared as a double, as in Hive, and not as text.
template <class T>
concept Comparable = std::totally_ordered<T> && !std::same_as<T, detail::NotComparable>;

// Names a class template where a class is needed, as in Overloads<Template<A>, B>.
template <template <class...> class F>
struct Template {};

namespace detail {

// A class whose methods may be templates.
template <class F>
struct Source {
  template <std::size_t Omitted, class... T>
  using VariantFor = Variant<F, Omitted, T...>;

  template <class... T>
  static constexpr bool admits() {
    return kind_of<Variant<F, 0, T...>>() != 0;
  }
};

template <template <class...> class F>
struct Source<Template<F>> {
  template <std::size_t Omitted, class... T>
  using VariantFor = Variant<F<T...>, Omitted, T...>;

  template <class... T>
  static constexpr bool admits() {
    return sizeof...(T) > 0 && requires { typename F<T...>; };
  }
};

using Candidates = TypeList<int, std::int64_t, std::string_view, Ordered<double>, double, bool,
                            std::int8_t, std::int16_t, Ordered<float>, float, Binary, Date,
                            Timestamp, Instant, AnyDecimal, PresentValue>;

// One variable of a template, while the other is fixed.
template <class S, class Before = TypeList<>, class After = TypeList<>>
struct Variable;

template <class S, class... Before, class... After>
struct Variable<S, TypeList<Before...>, TypeList<After...>> {
  template <class T>
  static constexpr bool admits() {
    return S::template admits<Before..., T, After...>();
  }

  static constexpr bool compares() {
    if constexpr (admits<PresentValue>()) return !admits<NotComparable>();
    return false;
  }

  // Every pair of types would take minutes to compile, so one of two variables has fewer.
  template <class T>
  static constexpr bool is_replaced() {
    constexpr bool has_partner = sizeof...(Before) + sizeof...(After) > 0;
    if constexpr (std::floating_point<T>) {
      if constexpr (admits<Ordered<T>>()) return true;
    }
    if constexpr (has_partner && OneOf<T, std::int8_t, std::int16_t>) {
      return admits<int>();
    } else if constexpr (has_partner && OneOf<T, float, Ordered<float>>) {
      return admits<double>();
    } else if constexpr (std::same_as<T, Instant> ||
                         (has_partner && OneOf<T, bool, Binary, Date, Timestamp, AnyDecimal>)) {
      return admits<PresentValue>();
    }
    return false;
  }

  template <class T>
  static constexpr bool is_compiled() {
    if constexpr (!is_replaced<T>()) return admits<T>();
    return false;
  }

  template <class... T>
  static constexpr auto compiled(TypeList<T...>) {
    return (TypeList<>() + ... + ListIf<is_compiled<T>(), T>());
  }
};

template <class S, std::size_t Index = 0>
constexpr auto first_admitted_pair() {
  constexpr std::size_t count = Candidates::size();
  if constexpr (Index == count * count) {
    return TypeList<>();
  } else if constexpr (S::template admits<Candidates::At<Index / count>,
                                          Candidates::At<Index % count>>()) {
    return TypeList<Candidates::At<Index / count>, Candidates::At<Index % count>>();
  } else {
    return first_admitted_pair<S, Index + 1>();
  }
}

template <class S, class... Pair>
constexpr auto two_variables(TypeList<Pair...>) {
  if constexpr (sizeof...(Pair) == 0) {
    return TypeList<>();
  } else {
    using Types = TypeList<Pair...>;
    return TypeList<Variable<S, TypeList<>, TypeList<typename Types::template At<1>>>,
                    Variable<S, TypeList<typename Types::template At<0>>>>();
  }
}

// A list of the template's Variables.
template <class S>
constexpr auto variables_of() {
  if constexpr (S::template admits<>()) {
    return TypeList<>();
  } else if constexpr (decltype(Variable<S>::compiled(Candidates()))::size() > 0) {
    return TypeList<Variable<S>>();
  } else {
    return two_variables<S>(first_admitted_pair<S>());
  }
}

template <class S, std::size_t Omitted, class... T>
constexpr auto variants_with(TypeList<>) {
  if constexpr (S::template admits<T...>()) {
    return TypeList<typename S::template VariantFor<Omitted, T...>>();
  } else {
    return TypeList<>();
  }
}

template <class S, std::size_t Omitted, class... T, class Next, class... Rest>
constexpr auto variants_with(TypeList<Next, Rest...>) {
  return []<class... Each>(TypeList<Each...>) {
    return (TypeList<>() + ... + variants_with<S, Omitted, T..., Each>(TypeList<Rest...>()));
  }(Next::compiled(Candidates()));
}

// What users see as one overload: a class with one number of arguments, for all its types.
template <class F, std::size_t Omitted = 0>
struct Form {
  using Declared = F;
  using Variables = decltype(variables_of<Source<F>>());
  using Variants = decltype(variants_with<Source<F>, Omitted>(Variables()));
};

template <class AnyForm>
using FirstVariant = typename AnyForm::Variants::template At<0>;

}  // namespace detail
}  // namespace udfkit
