// A string result that is part of an argument is named by its place there, and not copied.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include "udfkit/sdk/value.hpp"

namespace udfkit::detail {

// Empty unless it is a string.
template <class T>
[[gnu::always_inline]] inline std::string_view string_in(const T& value) {
  if constexpr (std::same_as<T, std::string_view>) {
    return value;
  } else if constexpr (IsOptional<T>::value) {
    return value ? string_in(*value) : std::string_view();
  } else if constexpr (std::derived_from<T, Value>) {
    const Cell cell = cell_of(value);
    const bool is_string = cell.id() == UDFKIT_TYPE_STRING && !cell.is_null();
    return is_string ? cell.input.bytes(cell.row) : std::string_view();
  } else {
    return {};
  }
}

inline bool is_known_whole(std::string_view) { return false; }
inline bool is_known_whole(const Value& value) { return Codec<Value>::is_known_whole(value); }

// An argument of the current row that a result may point into.
struct SliceSource {
  std::string_view text;
  std::int32_t source = 0;

  // False if the part lies elsewhere.
  bool operator()(UdfkitColumn& column, std::int64_t row, std::string_view part) const {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(part.data()) -
                                  reinterpret_cast<std::uintptr_t>(text.data());
    if (offset >= text.size() || part.size() > text.size() - offset) return false;
    slice_of(column, row) = {source, static_cast<std::int32_t>(offset),
                             static_cast<std::int32_t>(part.size())};
    return true;
  }
};

// Tries each argument in turn.
template <class... P>
[[gnu::always_inline]] inline auto slice_sources_of(const P&... values) {
  return [&]([[maybe_unused]] UdfkitColumn & column, [[maybe_unused]] std::int64_t row,
             [[maybe_unused]] std::string_view part) __attribute__((always_inline)) {
    [[maybe_unused]] std::int32_t source = 0;
    return (SliceSource{string_in(values), ++source}(column, row, part) || ...);
  };
}

// The first std::string_view, for a caller that keeps only one.
template <std::int32_t Source = 1>
SliceSource first_slice_source_of() {
  return {};
}
template <std::int32_t Source = 1, class First, class... Rest>
SliceSource first_slice_source_of(const First& first, const Rest&... rest) {
  if constexpr (std::same_as<typename Unwrapped<First>::type, std::string_view>) {
    return {string_in(first), Source};
  } else {
    return first_slice_source_of<Source + 1>(rest...);
  }
}

template <class T, class Sources>
[[gnu::always_inline]] inline void write_or_point(UdfkitColumn& column, std::int64_t row,
                                                  const T& value, const Sources& sources) {
  if constexpr (IsOptional<T>::value && !FixedWidth<typename Unwrapped<T>::type>) {
    if (!value) return write_null(column, row);
    write_or_point(column, row, *value, sources);
  } else {
    if constexpr (std::same_as<T, std::string_view> || std::derived_from<T, Value>) {
      if (!is_known_whole(value) && column.uses_slices != 0 &&
          sources(column, row, string_in(value)))
        return;
    }
    Codec<T>::write(column, row, value);
  }
}

}  // namespace udfkit::detail
