// Looks inside the types of a state, so that the SDK can measure it and send it to another process.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace udfkit::detail {

template <class T>
concept Container = requires(const T& container) {
  typename T::allocator_type;
  typename T::value_type;
  container.begin();
  container.end();
};

// A stack, a queue or a priority queue.
template <class T>
concept ContainerAdaptor =
    !std::is_final_v<T> && Container<typename T::container_type> && requires(T & adaptor) {
  adaptor.pop();
};

template <class T>
auto& container_of(T& adaptor) {
  struct Access : std::remove_const_t<T> {
    static auto& of(T& whole) { return whole.*&Access::c; }
  };
  return Access::of(adaptor);
}

// A C array or a std::array.
template <class T>
concept FixedArray = std::is_bounded_array_v<T> || requires(const T& array) {
  std::tuple_size<T>::value;
  array.data();
};

template <class T>
struct IsTuple : std::false_type {};
template <class... T>
struct IsTuple<std::tuple<T...>> : std::true_type {};
template <class First, class Second>
struct IsTuple<std::pair<First, Second>> : std::true_type {};

// Each converts to just the members that it is named for.
struct AnyMember {
  template <class Member>
  operator Member() const;
};
struct UnionMember {
  template <class Member>
  requires std::is_union_v<Member>
  operator Member() const;
};
template <class T>
struct BaseOf {
  template <class Base>
  requires(std::is_base_of_v<Base, T> && !std::is_same_v<Base, T>) operator Base() const;
};

// Whether a struct has `Count` members and then Next. Empty braces stand for a whole member, also
// for a C array, and cannot come from a parameter pack.
template <class T, std::size_t Count, class... Next>
constexpr bool has_members() {
  // clang-format off
  if constexpr (Count == 0) return requires { T{Next()...}; };
  if constexpr (Count == 1) return requires { T{{}, Next()...}; };
  if constexpr (Count == 2) return requires { T{{}, {}, Next()...}; };
  if constexpr (Count == 3) return requires { T{{}, {}, {}, Next()...}; };
  if constexpr (Count == 4) return requires { T{{}, {}, {}, {}, Next()...}; };
  if constexpr (Count == 5) return requires { T{{}, {}, {}, {}, {}, Next()...}; };
  if constexpr (Count == 6) return requires { T{{}, {}, {}, {}, {}, {}, Next()...}; };
  if constexpr (Count == 7) return requires { T{{}, {}, {}, {}, {}, {}, {}, Next()...}; };
  if constexpr (Count == 8) return requires { T{{}, {}, {}, {}, {}, {}, {}, {}, Next()...}; };
  if constexpr (Count == 9) return requires { T{{}, {}, {}, {}, {}, {}, {}, {}, {}, Next()...}; };
  // clang-format on
  return false;
}

template <class T, std::size_t Count>
concept PlainAfter = std::is_class_v<T> && std::is_aggregate_v<T> &&
                     (!has_members<T, 0, BaseOf<T>>()) &&
                     (!has_members<T, Count, UnionMember>());

// 0 for a type that a structured binding might not compile for.
template <class T, std::size_t Count = 0>
constexpr std::size_t member_count() {
  constexpr std::size_t most_members = 8;
  if constexpr (Count > most_members || !PlainAfter<T, Count>) {
    return 0;
  } else if constexpr (has_members<T, Count + 1>()) {
    return member_count<T, Count + 1>();
  } else {
    return has_members<T, Count, AnyMember>() ? 0 : Count;
  }
}

template <class T>
concept HasMembers = IsTuple<T>::value ||
    (!requires { std::tuple_size<T>::value; } && member_count<T>() > 0);

// Calls visit(members...) for a pair, a tuple or a plain struct.
template <class T, class Visit>
constexpr auto visit_members(T& whole, Visit visit) {
  using Plain = std::remove_const_t<T>;
  if constexpr (IsTuple<Plain>::value) {
    return std::apply(visit, whole);
  } else if constexpr (constexpr std::size_t count = member_count<Plain>(); count == 1) {
    auto& [a] = whole;
    return visit(a);
  } else if constexpr (count == 2) {
    auto& [a, b] = whole;
    return visit(a, b);
  } else if constexpr (count == 3) {
    auto& [a, b, c] = whole;
    return visit(a, b, c);
  } else if constexpr (count == 4) {
    auto& [a, b, c, d] = whole;
    return visit(a, b, c, d);
  } else if constexpr (count == 5) {
    auto& [a, b, c, d, e] = whole;
    return visit(a, b, c, d, e);
  } else if constexpr (count == 6) {
    auto& [a, b, c, d, e, f] = whole;
    return visit(a, b, c, d, e, f);
  } else if constexpr (count == 7) {
    auto& [a, b, c, d, e, f, g] = whole;
    return visit(a, b, c, d, e, f, g);
  } else {
    auto& [a, b, c, d, e, f, g, h] = whole;
    return visit(a, b, c, d, e, f, g, h);
  }
}

}  // namespace udfkit::detail
