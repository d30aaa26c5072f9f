// Keeps a Value of any type past its row, as bytes: in a state, a partial or the key of a set.
#pragma once

#include <cstring>
#include <string>

#include "udfkit/sdk/generic.hpp"
#include "udfkit/sdk/writers.hpp"

namespace udfkit {
namespace detail {

template <class T>
void pack_plain(std::string& out, const T& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

inline void pack_plain(std::string& out, std::string_view text) {
  pack_plain(out, static_cast<std::uint32_t>(text.size()));
  out += text;
}

inline void pack_plain(std::string& out, Binary binary) { pack_plain(out, binary.bytes); }

inline std::string_view take_packed(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) throw Error("unpacked bytes that were not packed from this type");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

template <class T>
T unpack_plain(std::string_view& bytes) {
  if constexpr (std::is_same_v<T, std::string_view> || std::is_same_v<T, Binary>) {
    return T{take_packed(bytes, unpack_plain<std::uint32_t>(bytes))};
  } else {
    T value;
    std::memcpy(&value, take_packed(bytes, sizeof value).data(), sizeof value);
    return value;
  }
}

// Templates, so that a plugin that does not use them does not compile them.
template <class AnyValue>
void pack_value(std::string& out, AnyValue value) {
  out += value.is_null() ? '\0' : '\1';
  if (value.is_null()) return;
  if (value.type().id() == TypeId::Struct) {
    for (std::size_t index = 0; index < value.type().child_count(); ++index)
      pack_value(out, value.field(index));
  } else if (value.type().id() == TypeId::Array) {
    const auto elements = value.template as<Array<AnyValue>>();
    pack_plain(out, static_cast<std::uint32_t>(elements.size()));
    for (const AnyValue element : elements) pack_value(out, element);
  } else if (value.type().id() == TypeId::Map) {
    const auto entries = value.template as<Map<AnyValue, AnyValue>>();
    pack_plain(out, static_cast<std::uint32_t>(entries.size()));
    for (const auto& entry : entries) {
      pack_value(out, entry.first);
      pack_value(out, entry.second);
    }
  } else if (value.type().id() == TypeId::Instant) {
    pack_plain(out, value.template as<Instant>());
  } else {
    visit_type(value.type(),
               [&]<class T>(std::type_identity<T>) { pack_plain(out, value.template as<T>()); });
  }
}

template <class AnyWriter>
void unpack_value(AnyWriter out, std::string_view& bytes) {
  if (unpack_plain<char>(bytes) == '\0') return;
  if (out.type().id() == TypeId::Struct) {
    for (std::size_t index = 0; index < out.type().child_count(); ++index)
      unpack_value(out.field(index), bytes);
  } else if (out.type().id() == TypeId::Array) {
    auto elements = out.template as<ArrayWriter<Value>>();
    for (auto left = unpack_plain<std::uint32_t>(bytes); left > 0; --left)
      unpack_value<AnyWriter>(elements.add(), bytes);
  } else if (out.type().id() == TypeId::Map) {
    auto entries = out.template as<MapWriter<Value, Value>>();
    for (auto left = unpack_plain<std::uint32_t>(bytes); left > 0; --left) {
      const auto entry = entries.add_entry();
      unpack_value<AnyWriter>(entry.first, bytes);
      unpack_value<AnyWriter>(entry.second, bytes);
    }
  } else if (out.type().id() == TypeId::Instant) {
    out.set(unpack_plain<Instant>(bytes));
  } else {
    visit_type(out.type(),
               [&]<class T>(std::type_identity<T>) { out.set(unpack_plain<T>(bytes)); });
  }
}

}  // namespace detail

// Appends the value. Two values of one type give the same bytes just when they are the same.
template <std::derived_from<Value> Given>
void pack(std::string& out, const Given& value) {
  detail::pack_value<std::conditional_t<true, Value, Given>>(out, value);
}

// Writes the value that `bytes` starts with, which has the writer's type, and moves past it.
void unpack(std::same_as<Writer> auto out, std::string_view& bytes) {
  detail::unpack_value(out, bytes);
}

}  // namespace udfkit
