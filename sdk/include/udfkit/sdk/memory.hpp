// Estimates the memory that a state holds.
#pragma once

#include <cstddef>
#include <type_traits>

#include "udfkit/sdk/codec.hpp"
#include "udfkit/sdk/fields.hpp"

namespace udfkit::detail {

// What malloc takes for a request.
constexpr std::size_t allocated(std::size_t bytes) {
  return bytes == 0 ? 0 : (bytes + 31) / 16 * 16;
}

// The bytes outside the object itself. A class that cannot be looked into holds none.
template <class T>
std::size_t heap_size(const T& value, int depth = 0);

// A sample would not do: one key often has most of the rows.
template <class Elements>
std::size_t heap_size_of_elements(const Elements& elements, int depth) {
  std::size_t bytes = 0;
  if constexpr (!std::is_trivially_copyable_v<
                    std::remove_cvref_t<decltype(*std::begin(elements))>>) {
    for (const auto& element : elements) bytes += heap_size(element, depth);
  }
  return bytes;
}

template <Container T>
std::size_t heap_size_of_container(const T& container, int depth) {
  using Element = typename T::value_type;
  std::size_t count = 0;
  if constexpr (requires { container.size(); }) {
    count = static_cast<std::size_t>(container.size());
  } else {
    for ([[maybe_unused]] const auto& element : container) ++count;
  }
  std::size_t own = 0;
  if constexpr (requires { container.c_str(); }) {
    own = container.capacity() < sizeof(T) / 2 ? 0 : allocated(container.capacity() + 1);
  } else if constexpr (requires { container.capacity(); }) {
    const auto capacity = static_cast<std::size_t>(container.capacity());
    own = allocated(std::is_same_v<Element, bool> ? capacity / 8 : capacity * sizeof(Element));
  } else if constexpr (requires { container.bucket_count(); }) {
    own = count * allocated(sizeof(Element) + sizeof(void*)) +
          container.bucket_count() * sizeof(void*);
  } else if constexpr (requires { container.begin()[1]; }) {
    constexpr std::size_t first_block_of_deque = 608;
    own = first_block_of_deque + count * sizeof(Element);
  } else {
    own = count * allocated(sizeof(Element) + 3 * sizeof(void*));
  }
  return own + heap_size_of_elements(container, depth);
}

template <class T>
concept AllocatingStruct = !std::is_trivially_copyable_v<T> && HasMembers<T>;

template <class T>
concept OwnsOneObject = requires(const T& pointer) {
  typename T::deleter_type;
  sizeof(typename T::element_type);
  { *pointer } -> std::same_as<typename T::element_type&>;
};

template <class T>
std::size_t heap_size(const T& value, int depth) {
  // A long chain of pointers must not overflow the stack.
  constexpr int most_depth = 500;
  if (++depth > most_depth) return 0;
  if constexpr (requires { static_cast<std::size_t>(value.memory_size()); }) {
    return static_cast<std::size_t>(value.memory_size());
  } else if constexpr (Container<T>) {
    return heap_size_of_container(value, depth);
  } else if constexpr (ContainerAdaptor<T>) {
    return heap_size(container_of(value), depth);
  } else if constexpr (FixedArray<T>) {
    return heap_size_of_elements(value, depth);
  } else if constexpr (IsOptional<T>::value) {
    return value ? heap_size(*value, depth) : 0;
  } else if constexpr (OwnsOneObject<T>) {
    return value ? allocated(sizeof *value) + heap_size(*value, depth) : 0;
  } else if constexpr (requires { value.valueless_by_exception(); }) {
    return visit([&](const auto& held) -> std::size_t { return heap_size(held, depth); }, value);
  } else if constexpr (AllocatingStruct<T>) {
    return visit_members(value, [&](const auto&... members) -> std::size_t {
      return (std::size_t{0} + ... + heap_size(members, depth));
    });
  } else {
    return 0;
  }
}

}  // namespace udfkit::detail
