// Typed views of arrays and maps. A view borrows its row until the function returns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "udfkit/sdk/codec.hpp"
#include "udfkit/sdk/copy.hpp"
#include "udfkit/sdk/index_iterator.hpp"

namespace udfkit {

class Value;

namespace detail {

// The rows of its children that one array or map covers.
class ChildRange {
 public:
  ChildRange() = default;
  ChildRange(std::int64_t first, std::int64_t end)
      : first_(first), size_(static_cast<std::size_t>(end - first)) {}

  std::int64_t first() const { return first_; }
  std::size_t size() const { return size_; }

  std::int64_t row_of(std::size_t index) const {
    if (index >= size_) {
      refuse([index, size = size_] {
        return "index " + digits(index) + " is outside a value of size " + digits(size);
      });
    }
    return first_ + static_cast<std::int64_t>(index);
  }

 private:
  std::int64_t first_ = 0;
  std::size_t size_ = 0;
};

// An array's child, with what a loop over numbers needs at hand.
class Elements {
 public:
  Elements() = default;
  explicit Elements(Input input)
      : input_(input),
        id_(input.type->id),
        plain_values_(input.array->null_count == 0 && input.array->n_buffers > 1
                          ? input.array->buffers[1]
                          : nullptr) {}

  Input input() const { return input_; }
  // Null if some are NULL.
  const void* plain_values() const { return plain_values_; }

  template <class T>
  [[gnu::always_inline]] T at(std::int64_t row) const {
    using Plain = typename Unwrapped<T>::type;
    if constexpr (Spannable<Plain>) {
      if (plain_values_ != nullptr) [[likely]]
        return static_cast<const Plain*>(plain_values_)[row];
    }
    if constexpr (std::is_same_v<T, Value>) {
      if (plain_values_ != nullptr && id_ == UDFKIT_TYPE_INT)
        return T(input_, row, static_cast<const int*>(plain_values_)[row]);
      if (plain_values_ != nullptr && id_ == UDFKIT_TYPE_BIGINT)
        return T(input_, row, static_cast<const std::int64_t*>(plain_values_)[row]);
    }
    return read_part<T>(input_, row);
  }

 private:
  Input input_;
  std::int64_t id_ = 0;
  const void* plain_values_ = nullptr;
};

struct ArrayCopier;

}  // namespace detail

// Reading a NULL element fails the call unless T is a std::optional. The same holds for a map's
// values and a struct's fields.
template <class T>
class Array {
 public:
  class Reader {
   public:
    explicit Reader(detail::Input input)
        : offsets_(static_cast<const std::int32_t*>(input.array->buffers[1])),
          elements_(input.type->child_count > 0 ? input.child(0) : input) {}

    Array operator[](std::int64_t row) const {
      return {elements_, {offsets_[row], offsets_[row + 1]}};
    }

   private:
    const std::int32_t* offsets_;
    detail::Elements elements_;
  };

  using value_type = T;

  Array() = default;

  std::size_t size() const { return range_.size(); }
  bool empty() const { return size() == 0; }
  [[gnu::always_inline]] T operator[](std::size_t index) const {
    return elements_.template at<T>(range_.row_of(index));
  }
  T front() const { return (*this)[0]; }
  T back() const { return (*this)[empty() ? 0 : size() - 1]; }
  detail::IndexIterator<Array> begin() const { return {*this, 0}; }
  detail::IndexIterator<Array> end() const { return {*this, size()}; }

  // Up to `count` elements from `first` on.
  Array slice(std::size_t first, std::size_t count = SIZE_MAX) const {
    if (first > size()) first = size();
    if (count > size() - first) count = size() - first;
    const std::int64_t start = range_.first() + static_cast<std::int64_t>(first);
    return {elements_, {start, start + static_cast<std::int64_t>(count)}};
  }

 private:
  friend struct detail::ArrayCopier;

  Array(const detail::Elements& elements, detail::ChildRange range)
      : elements_(elements), range_(range) {}

  detail::Elements elements_;
  detail::ChildRange range_;
};

template <class Key, class Mapped>
class Map {
 public:
  using value_type = std::pair<Key, Mapped>;

  Map() = default;
  Map(detail::Input input, std::int64_t row)
      : keys_(input.child(0)),
        values_(input.child(1)),
        range_(input.offset(row), input.offset(row + 1)) {}

  std::size_t size() const { return range_.size(); }
  bool empty() const { return size() == 0; }

  // The entry at a position.
  std::pair<Key, Mapped> operator[](std::size_t index) const {
    const std::int64_t row = range_.row_of(index);
    return {detail::read_part<Key>(keys_, row), detail::read_part<Mapped>(values_, row)};
  }

  std::optional<Mapped> find(const Key& key) const {
    for (std::size_t index = 0; index < size(); ++index) {
      const std::int64_t row = range_.row_of(index);
      if (detail::read_part<Key>(keys_, row) == key) return detail::read_part<Mapped>(values_, row);
    }
    return std::nullopt;
  }

  Array<Key> keys() const;
  Array<Mapped> values() const;
  detail::IndexIterator<Map> begin() const { return {*this, 0}; }
  detail::IndexIterator<Map> end() const { return {*this, size()}; }

 private:
  detail::Input keys_;
  detail::Input values_;
  detail::ChildRange range_;
};

namespace detail {

struct ArrayCopier {
  template <class T>
  static Array<T> view(Input elements, ChildRange range) {
    return {Elements(elements), range};
  }

  struct ElementRows {
    Input elements;
    std::int64_t first;
    std::int64_t count;
  };

  template <class T>
  static ElementRows rows_of(const Array<T>& array) {
    return {array.elements_.input(), array.range_.first(), static_cast<std::int64_t>(array.size())};
  }

  // To rows that have room. NULL elements are copied too, whatever T is.
  template <class T>
  [[gnu::always_inline]] static void copy(UdfkitColumn& column, std::int64_t first_row,
                                          const Array<T>& array) {
    using Plain = typename Unwrapped<T>::type;
    if (array.empty()) return;
    if constexpr (Spannable<Plain>) {
      if (const void* values = array.elements_.plain_values()) [[likely]] {
        std::memcpy(static_cast<Plain*>(column.values) + first_row,
                    static_cast<const Plain*>(values) + array.range_.first(),
                    array.size() * sizeof(Plain));
        return;
      }
    }
    copy_rows(column, first_row, array.elements_.input(), array.range_.first(),
              static_cast<std::int64_t>(array.size()));
  }

  template <class T>
  [[gnu::always_inline]] static void append(UdfkitColumn& lists, std::int64_t row,
                                            const Array<T>& array) {
    const auto count = static_cast<std::int64_t>(array.size());
    const std::int64_t first = reserve_child_rows(lists, row, *lists.children[0], count);
    end_of(lists, row) = static_cast<std::int32_t>(first + count);
    copy(*lists.children[0], first, array);
  }
};

}  // namespace detail

template <class Key, class Mapped>
Array<Key> Map<Key, Mapped>::keys() const {
  return detail::ArrayCopier::view<Key>(keys_, range_);
}

template <class Key, class Mapped>
Array<Mapped> Map<Key, Mapped>::values() const {
  return detail::ArrayCopier::view<Mapped>(values_, range_);
}

namespace detail {

template <SqlType T>
struct Codec<Array<T>> {
  static constexpr void spell(auto& out) {
    out += "array<";
    Codec<T>::spell(out);
    out += '>';
  }

  static bool matches(const UdfkitType& type) {
    return type.id == UDFKIT_TYPE_ARRAY && Codec<T>::matches(*type.children[0]);
  }

  using Reader = typename Array<T>::Reader;

  static void write(UdfkitColumn& column, std::int64_t row, const Array<T>& elements) {
    start_list(column, row);
    ArrayCopier::append(column, row, elements);
  }

  static void write(UdfkitColumn& column, std::int64_t row, const auto& elements) {
    start_row(column, row);
    for (const auto& element : elements) {
      Codec<T>::write(*column.children[0], append_child_row(column, row, false), element);
    }
  }
};
template <class T>
struct IsDynamic<Array<T>> : IsDynamic<T> {};

template <SqlType Key, SqlType Mapped>
struct Codec<Map<Key, Mapped>> {
  static constexpr void spell(auto& out) {
    out += "map<";
    Codec<Key>::spell(out);
    out += ',';
    Codec<Mapped>::spell(out);
    out += '>';
  }

  static bool matches(const UdfkitType& type) {
    return type.id == UDFKIT_TYPE_MAP && Codec<Key>::matches(*type.children[0]) &&
           Codec<Mapped>::matches(*type.children[1]);
  }

  using Reader = ViewReader<Map<Key, Mapped>>;

  static void write(UdfkitColumn& column, std::int64_t row, const Map<Key, Mapped>& entries) {
    start_list(column, row);
    const std::int64_t first = reserve_child_rows(column, row, *column.children[1],
                                                  static_cast<std::int64_t>(entries.size()));
    ArrayCopier::append(column, row, entries.keys());
    ArrayCopier::copy(*column.children[1], first, entries.values());
  }

  static void write(UdfkitColumn& column, std::int64_t row, const auto& entries) {
    start_row(column, row);
    for (const auto& [key, value] : entries) {
      const std::int64_t entry = append_child_row(column, row, true);
      Codec<Key>::write(*column.children[0], entry, key);
      Codec<Mapped>::write(*column.children[1], entry, value);
    }
  }
};
template <class Key, class Mapped>
struct IsDynamic<Map<Key, Mapped>> : std::disjunction<IsDynamic<Key>, IsDynamic<Mapped>> {};

}  // namespace detail
}  // namespace udfkit

// An iterator does not point at its view, so it may outlive it.
template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<udfkit::Array<T>> = true;
template <class Key, class Mapped>
inline constexpr bool std::ranges::enable_borrowed_range<udfkit::Map<Key, Mapped>> = true;
