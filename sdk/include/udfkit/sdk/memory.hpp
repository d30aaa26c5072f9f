// An estimate of the memory that a value holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>  // For std::begin, whose own header is large.
#include <tuple>
#include <type_traits>

namespace udfkit {
namespace detail {

template <class T>
concept KnowsItsSize = requires(const T& value) {
  value.memory_size();
};

template <class T>
std::size_t heap_size(const T& value);

template <class... T>
std::size_t heap_size_of_all(const T&... values) {
  return (std::size_t{0} + ... + heap_size(values));
}

// With what the allocator adds to a block.
constexpr std::size_t block_size(std::size_t bytes) { return bytes == 0 ? 0 : bytes + 16; }

template <class T>
std::size_t elements_size(const T& elements) {
  using Element = std::remove_cvref_t<decltype(*std::begin(elements))>;
  std::size_t bytes = 0;
  if constexpr (!std::is_trivially_destructible_v<Element> || KnowsItsSize<Element>) {
    for (const auto& element : elements) bytes += heap_size(element);
  }
  return bytes;
}

template <class T>
std::size_t container_size(const T& container) {
  using Element = typename T::value_type;
  std::size_t bytes = 0;
  if constexpr (requires { container.capacity() + container.data(); }) {
    // A short string lies inside its object.
    const auto offset = reinterpret_cast<std::uintptr_t>(container.data()) -
                        reinterpret_cast<std::uintptr_t>(&container);
    if (offset >= sizeof(T)) bytes = block_size(container.capacity() * sizeof(Element));
  } else if constexpr (requires(T bits) { bits.flip(); }) {
    bytes = block_size(container.capacity() / 8);
  } else if constexpr (requires { container.begin() + 1; }) {
    bytes = block_size(container.size() * sizeof(Element));
  } else if constexpr (requires { container.bucket_count(); }) {
    bytes = container.size() * block_size(sizeof(Element) + 2 * sizeof(void*)) +
            container.bucket_count() * sizeof(void*);
  } else {
    bytes = container.size() * block_size(sizeof(Element) + 4 * sizeof(void*));
  }
  return bytes + elements_size(container);
}

struct AnyMember {
  template <class T>
  operator T() const;
};

template <class Derived>
struct AnyBase {
  template <class T>
  requires(std::is_base_of_v<T, Derived> && !std::is_same_v<T, Derived>) operator T() const;
};

// A plain struct has as many members as it takes initialisers, if it takes no further one.
template <class T>
std::size_t members_size(const T& value) {
#define UDFKIT_UNWRAP(...) __VA_ARGS__
#define UDFKIT_IF_MEMBERS(blanks, ...)         \
  if constexpr (                               \
      requires { T{UDFKIT_UNWRAP blanks}; } && \
      !requires {                              \
        T{UDFKIT_UNWRAP blanks, AnyMember()};  \
      } &&                                     \
      !requires {                              \
        T{UDFKIT_UNWRAP blanks, {}};           \
      }) {                                     \
    const auto& [__VA_ARGS__] = value;         \
    return heap_size_of_all(__VA_ARGS__);      \
  }
  UDFKIT_IF_MEMBERS(({}), a)
  UDFKIT_IF_MEMBERS(({}, {}), a, b)
  UDFKIT_IF_MEMBERS(({}, {}, {}), a, b, c)
  UDFKIT_IF_MEMBERS(({}, {}, {}, {}), a, b, c, d)
  UDFKIT_IF_MEMBERS(({}, {}, {}, {}, {}), a, b, c, d, e)
  UDFKIT_IF_MEMBERS(({}, {}, {}, {}, {}, {}), a, b, c, d, e, f)
  UDFKIT_IF_MEMBERS(({}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g)
  UDFKIT_IF_MEMBERS(({}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h)
#undef UDFKIT_IF_MEMBERS
#undef UDFKIT_UNWRAP
  return 0;
}

template <class T>
concept Container = requires(const T& value) {
  typename T::allocator_type;
  value.size() + sizeof(*value.begin());
};

template <class T>
concept OwningPointer = !std::is_trivially_destructible_v<T> && requires(const T& value) {
  sizeof(typename T::element_type) + sizeof(*value);
  value.get();
};

// What it holds outside itself.
template <class T>
std::size_t heap_size(const T& value) {
  if constexpr (KnowsItsSize<T>) {
    return static_cast<std::size_t>(value.memory_size());
  } else if constexpr (Container<T>) {
    return container_size(value);
  } else if constexpr (requires { value.has_value() + sizeof(*value); }) {
    return value.has_value() ? heap_size(*value) : 0;
  } else if constexpr (OwningPointer<T>) {
    // What has other owners too may lead back here.
    if constexpr (requires { value.use_count(); }) {
      if (value.use_count() > 1) return 0;
    }
    return value ? block_size(sizeof(*value)) + heap_size(*value) : 0;
  } else if constexpr (std::is_array_v<T> ||
                       requires { value.data() + std::tuple_size<T>::value; }) {
    return elements_size(value);
  } else if constexpr (requires { std::get<std::tuple_size<T>::value - 1>(value); }) {
    return std::apply([](const auto&... parts) { return heap_size_of_all(parts...); }, value);
  } else if constexpr (std::is_aggregate_v<T> && std::is_class_v<T> &&
                       !std::is_trivially_destructible_v<T> && !requires { T{AnyBase<T>()}; }) {
    return members_size(value);
  } else {
    return 0;
  }
}

}  // namespace detail

// In bytes. It looks into standard containers, pairs, tuples, optionals, smart pointers, and plain
// structs of up to 8 members. Any other class can give what it holds with a method memory_size().
template <class T>
std::size_t memory_size(const T& value) {
  return sizeof(T) + detail::heap_size(value);
}

}  // namespace udfkit
