#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

namespace udfkit::detail {

template <class... T>
struct TypeList {
  template <std::size_t Index>
  using At = std::tuple_element_t<Index, std::tuple<T...>>;

  static constexpr std::size_t size() { return sizeof...(T); }

  template <class Wanted>
  static constexpr bool has() {
    return (std::is_same_v<T, Wanted> || ...);
  }

  // Calls visit(std::type_identity<T>()) for each.
  static constexpr void for_each([[maybe_unused]] auto visit) {
    (visit(std::type_identity<T>()), ...);
  }

  template <class... More>
  constexpr TypeList<T..., More...> operator+(TypeList<More...>) const {
    return {};
  }
};

template <bool IsListed, class T>
using ListIf = std::conditional_t<IsListed, TypeList<T>, TypeList<>>;

}  // namespace udfkit::detail
