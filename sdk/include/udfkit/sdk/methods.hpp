// Finds and calls the methods of an author's class, whether they are templates or not.
#pragma once

#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "udfkit/sdk/parameters.hpp"

namespace udfkit::detail {

// One way to call a class: with these types for its template's parameters, and with so many
// parameters at the end left to their default arguments.
template <class F, std::size_t Omitted = 0, class... T>
struct Variant {
  using Class = F;
  using Types = TypeList<T...>;
  template <class List>
  using Given = typename List::template First<List::count() - Omitted>;

  static constexpr std::size_t omitted() { return Omitted; }
  static constexpr std::size_t variable_count() { return sizeof...(T); }
};

template <class Returned, class... P>
struct MethodShape {
  using Return = std::remove_cvref_t<Returned>;
  using List = Parameters<std::remove_cvref_t<P>...>;

  // Whether it returns a view, and takes by value something that the view could point into.
  static constexpr bool may_dangle() {
    using Result = typename Unwrapped<Return>::type;
    return (std::is_same_v<Result, std::string_view> ||
            std::is_same_v<Result, Binary>)&&(!std::is_trivially_destructible_v<P> || ...);
  }

  template <class T>
  static constexpr bool changes_first() {
    return std::is_same_v<std::tuple_element_t<0, std::tuple<P..., void>>, T&>;
  }
};

template <class R, class... P, bool NoThrow>
MethodShape<R, P...> shape_of(R (*)(P...) noexcept(NoThrow));
template <class R, class C, class... P, bool NoThrow>
MethodShape<R, P...> shape_of(R (C::*)(P...) noexcept(NoThrow));
template <class R, class C, class... P, bool NoThrow>
MethodShape<R, P...> shape_of(R (C::*)(P...) const noexcept(NoThrow));

// Method<Variant> has a Shape and call(object, arguments...) just if the class has that method.
#define UDFKIT_DETAIL_METHOD(Method, name)                              \
  template <class F>                                                    \
  concept HasPlain##Method = requires {                                 \
    shape_of(&F::name);                                                 \
  };                                                                    \
  template <class V>                                                    \
  struct Method {};                                                     \
  template <HasPlain##Method F, std::size_t Omitted, class... T>        \
  struct Method<Variant<F, Omitted, T...>> {                            \
    using Shape = decltype(shape_of(&F::name));                         \
    template <class... A>                                               \
    [[gnu::always_inline]] static auto call(F& object, A&... arguments) \
        -> decltype(object.name(arguments...)) {                        \
      return object.name(arguments...);                                 \
    }                                                                   \
  };                                                                    \
  template <class F, std::size_t Omitted, class... T>                   \
  requires(!HasPlain##Method<F> && sizeof...(T) > 0 && requires {       \
    shape_of(&F::template name<T...>);                                  \
  }) struct Method<Variant<F, Omitted, T...>> {                         \
    using Shape = decltype(shape_of(&F::template name<T...>));          \
    template <class... A>                                               \
    [[gnu::always_inline]] static auto call(F& object, A&... arguments) \
        -> decltype(object.template name<T...>(arguments...)) {         \
      return object.template name<T...>(arguments...);                  \
    }                                                                   \
  }

UDFKIT_DETAIL_METHOD(Initialize, initialize);
UDFKIT_DETAIL_METHOD(Evaluate, evaluate);
UDFKIT_DETAIL_METHOD(Process, process);
UDFKIT_DETAIL_METHOD(Open, open);
UDFKIT_DETAIL_METHOD(Next, next);
UDFKIT_DETAIL_METHOD(Close, close);
UDFKIT_DETAIL_METHOD(Iterate, iterate);
UDFKIT_DETAIL_METHOD(Merge, merge);
UDFKIT_DETAIL_METHOD(Terminate, terminate);
UDFKIT_DETAIL_METHOD(TerminatePartial, terminate_partial);
UDFKIT_DETAIL_METHOD(MergePartial, merge_partial);

#undef UDFKIT_DETAIL_METHOD

template <class Method>
concept Exists = requires {
  typename Method::Shape;
};

template <class Method>
using ShapeOf = typename Method::Shape;

template <class V>
concept Resumable = Exists<Open<V>> && Exists<Next<V>>;

// 0 if it has the method of no kind.
template <class V>
constexpr int kind_of() {
  if constexpr (Exists<Evaluate<V>>) {
    return UDFKIT_KIND_SCALAR;
  } else if constexpr (Resumable<V> || Exists<Process<V>>) {
    return UDFKIT_KIND_TABLE;
  } else if constexpr (Exists<Iterate<V>>) {
    return UDFKIT_KIND_AGGREGATE;
  } else {
    return 0;
  }
}

// The one that takes the arguments of a row.
template <class V>
using RowMethod = std::conditional_t<
    Exists<Evaluate<V>>, Evaluate<V>,
    std::conditional_t<Resumable<V>, Open<V>,
                       std::conditional_t<Exists<Process<V>>, Process<V>, Iterate<V>>>>;

template <class V, class... P>
constexpr bool takes(Parameters<P...>) {
  return requires(typename V::Class & object, P & ... values) {
    RowMethod<V>::call(object, values...);
  };
}

// The parameters that have default arguments.
template <class V, std::size_t Count = 0>
constexpr std::size_t optional_count() {
  using List = typename ShapeOf<RowMethod<V>>::List;
  if constexpr (Count < List::count()) {
    if constexpr (takes<V>(typename List::template First<List::count() - Count - 1>()))
      return optional_count<V, Count + 1>();
  }
  return Count;
}

template <class List>
struct SplitFirst {
  using First = void;
  using Rest = List;
};
template <class P, class... Others>
struct SplitFirst<Parameters<P, Others...>> {
  using First = P;
  using Rest = Parameters<Others...>;
};

template <class Method>
using FirstParameter = typename SplitFirst<typename ShapeOf<Method>::List>::First;
template <class Method>
using LaterParameters = typename SplitFirst<typename ShapeOf<Method>::List>::Rest;

}  // namespace udfkit::detail
