// The automatic partial: a state as bytes, which only the same build of the plugin reads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "udfkit/sdk/fields.hpp"
#include "udfkit/sdk/hash_set.hpp"

namespace udfkit::detail {

template <class T>
struct IsView : std::bool_constant<OneOf<T, std::string_view, Binary, Value, PresentValue>> {};
template <class T>
struct IsView<Array<T>> : std::true_type {};
template <class Key, class Mapped>
struct IsView<Map<Key, Mapped>> : std::true_type {};
template <class... Fields>
struct IsView<Struct<Fields...>> : std::true_type {};

template <class T>
struct IsHashSet : std::false_type {};
template <class T>
struct IsHashSet<HashSet<T>> : std::true_type {};

template <class T>
concept GrowingContainer = Container<T> && requires(T& container) {
  container.size();
  container.clear();
  container.insert(container.end(), std::declval<typename T::value_type>());
};

template <class T>
concept Refillable = IsHashSet<T>::value || GrowingContainer<T>;

// From the best to the worst.
enum class Portability { Portable, Opaque, HasView };

// The depth ends the search in a type that holds itself.
template <class T, int Depth = 0>
constexpr Portability portability_of() {
  if constexpr (IsView<T>::value) {
    return Portability::HasView;
  } else if constexpr (Depth > 8 || OneOf<T, OwnedValue, OwnedBinary>) {
    return Portability::Portable;
  } else if constexpr (Refillable<T> || ContainerAdaptor<T> || IsOptional<T>::value) {
    return portability_of<typename T::value_type, Depth + 1>();
  } else if constexpr (FixedArray<T>) {
    return portability_of<std::remove_cvref_t<decltype(std::declval<T&>()[0])>, Depth + 1>();
  } else if constexpr (HasMembers<T>) {
    const auto worst = []<class... Members>(const Members&...) {
      return std::integral_constant<Portability,
                                    std::max({Portability::Portable,
                                              portability_of<Members, Depth + 1>()...})>();
    };
    return decltype(visit_members(std::declval<const T&>(), worst))::value;
  } else {
    return std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> ? Portability::Portable
                                                                    : Portability::Opaque;
  }
}

// A map's entry, with a key that can be filled in.
template <class T>
struct Changeable : std::type_identity<T> {};
template <class Key, class Mapped>
struct Changeable<std::pair<const Key, Mapped>> : std::type_identity<std::pair<Key, Mapped>> {};

template <class T>
concept FlatContainer = std::is_trivially_copyable_v<typename T::value_type> &&
    requires(T& container) {
  container.data();
  container.resize(1);
};

struct StateBytes {
  template <class T>
  static void write(std::string& out, const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      out.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::is_same_v<T, OwnedValue>) {
      write_flat(out, std::string_view(cell_of(value).input.type->spelling));
      write_flat(out, value.data());
    } else if constexpr (std::is_same_v<T, OwnedBinary>) {
      write_flat(out, value.bytes);
    } else if constexpr (FlatContainer<T>) {
      write_flat(out, value);
    } else if constexpr (Refillable<T>) {
      write(out, static_cast<std::size_t>(value.size()));
      for (const auto& element : value) write<typename T::value_type>(out, element);
    } else if constexpr (ContainerAdaptor<T>) {
      write(out, container_of(value));
    } else if constexpr (IsOptional<T>::value) {
      write(out, value.has_value());
      if (value) write(out, *value);
    } else if constexpr (FixedArray<T>) {
      for (const auto& element : value) write(out, element);
    } else {
      visit_members(value, [&](const auto&... members) { (write(out, members), ...); });
    }
  }

  // Replaces what the value holds, and moves past it.
  template <class T>
  static void read(std::string_view& bytes, T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      std::memcpy(static_cast<void*>(&value), take(bytes, sizeof value).data(), sizeof value);
    } else if constexpr (std::is_same_v<T, OwnedValue>) {
      const UdfkitType& type = KeptType::find(take(bytes, take_size(bytes)));
      const std::string_view data = take(bytes, take_size(bytes));
      value = data.empty() ? OwnedValue() : OwnedValue(type, data);
    } else if constexpr (std::is_same_v<T, OwnedBinary>) {
      read(bytes, value.bytes);
    } else if constexpr (FlatContainer<T>) {
      const std::string_view elements = take(bytes, take_size(bytes));
      value.resize(elements.size() / sizeof(typename T::value_type));
      elements.copy(reinterpret_cast<char*>(value.data()),
                    value.size() * sizeof(typename T::value_type));
    } else if constexpr (Refillable<T>) {
      refill(bytes, value);
    } else if constexpr (ContainerAdaptor<T>) {
      read(bytes, container_of(value));
    } else if constexpr (IsOptional<T>::value) {
      value.reset();
      if (take(bytes, sizeof(bool))[0] != 0) read(bytes, value.emplace());
    } else if constexpr (FixedArray<T>) {
      for (auto& element : value) read(bytes, element);
    } else {
      visit_members(value, [&](auto&... members) { (read(bytes, members), ...); });
    }
  }

  [[noreturn]] static void refuse_partial() { throw Error("got a partial of another function"); }

 private:
  template <class T>
  static void write_flat(std::string& out, const T& elements) {
    const std::size_t size = elements.size() * sizeof(typename T::value_type);
    write(out, size);
    out.append(reinterpret_cast<const char*>(elements.data()), size);
  }

  template <class T>
  static void refill(std::string_view& bytes, T& container) {
    container.clear();
    for (std::size_t left = take_size(bytes); left > 0; --left) {
      typename Changeable<typename T::value_type>::type element{};
      read(bytes, element);
      if constexpr (IsHashSet<T>::value) {
        container.insert(element);
      } else if constexpr (requires { container.push_back(std::move(element)); }) {
        container.push_back(std::move(element));
      } else {
        container.insert(container.end(), std::move(element));
      }
    }
  }

  static std::string_view take(std::string_view& bytes, std::size_t count) {
    if (count > bytes.size()) refuse_partial();
    const std::string_view taken = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return taken;
  }

  static std::size_t take_size(std::string_view& bytes) {
    std::size_t size = 0;
    std::memcpy(&size, take(bytes, sizeof size).data(), sizeof size);
    return size;
  }
};

}  // namespace udfkit::detail
