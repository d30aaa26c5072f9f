// Writers build a result in the host's memory. A function takes one as its first parameter in place
// of returning a value. Finish one element before adding the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "udfkit/sdk/nested.hpp"
#include "udfkit/sdk/value.hpp"

namespace udfkit {
namespace detail {

class WriterBase {
 public:
  WriterBase(UdfkitColumn& column, std::int64_t row) : column_(&column), row_(row) {}

  void set_null() {
    take_back(*column_, row_);
    write_null(*column_, row_);
  }

 protected:
  UdfkitColumn& column() const { return *column_; }
  UdfkitColumn& child(std::size_t index) const { return *column_->children[index]; }
  std::int64_t row() const { return row_; }

  // Readies a field for another write.
  UdfkitColumn& fresh_field(std::size_t index) const {
    take_back(child(index), row_);
    return child(index);
  }

 private:
  UdfkitColumn* column_;
  std::int64_t row_;
};

template <class T>
concept AnyWriter = std::is_base_of_v<WriterBase, T>;

// The writer for a part of type T.
template <class T>
struct WriterFor {
  static_assert(sizeof(T) == 0, "udfkit: only a string, Array, Map, Struct or Value has a writer");
};
template <class T>
struct WriterFor<std::optional<T>> : WriterFor<T> {};

template <class Range, class T>
concept IsArrayOf = std::same_as<std::remove_cvref_t<Range>, Array<typename Unwrapped<T>::type>> ||
    std::same_as<std::remove_cvref_t<Range>, Array<std::optional<typename Unwrapped<T>::type>>>;

// A count that is too large stays so, for the host to refuse.
inline std::int64_t count_for_host(std::size_t count) {
  return static_cast<std::int64_t>(count < INT32_MAX ? count : INT32_MAX + 1U);
}

// A part's value, or std::nullopt whether or not its declared type is optional.
template <class T, class Given>
[[gnu::always_inline]] inline void write_given(UdfkitColumn& column, std::int64_t row,
                                               const Given& value) {
  if constexpr (std::is_same_v<Given, std::nullopt_t>) {
    write_null(column, row);
  } else if constexpr (IsOptional<Given>::value) {
    if (value) return write_given<T>(column, row, *value);
    write_null(column, row);
  } else if constexpr (IsOptional<T>::value) {
    write_given<typename T::value_type>(column, row, value);
  } else {
    Codec<T>::write(column, row, value);
  }
}

}  // namespace detail

// Starts as the empty string.
class StringWriter : public detail::WriterBase {
 public:
  using Result = std::string_view;
  StringWriter(UdfkitColumn& column, std::int64_t row) : WriterBase(column, row) {
    detail::start_row(column, row);
  }

  void append(std::string_view text) { detail::append_bytes(column(), row(), text); }
  void push_back(char byte) { *detail::extend_bytes(column(), row(), 1) = byte; }

  // Adds bytes, all of which must be set or dropped before anything else is written.
  std::span<char> extend(std::size_t count) {
    return {detail::extend_bytes(column(), row(), detail::count_for_host(count)), count};
  }

  std::size_t size() const {
    return static_cast<std::size_t>(column().uses_slices != 0
                                        ? detail::slice_of(column(), row()).length
                                        : detail::end_of(column(), row()) -
                                              detail::offsets_of(column())[row()]);
  }

  // Drops up to `count` bytes from the end.
  void remove_suffix(std::size_t count) {
    detail::extend_bytes(column(), row(), -detail::count_for_host(count < size() ? count : size()));
  }
};

// Starts as the empty array.
template <class T>
class ArrayWriter : public detail::WriterBase {
 public:
  using Result = Array<T>;
  ArrayWriter(UdfkitColumn& column, std::int64_t row)
      : WriterBase(column, row), elements_(&child(0)) {
    detail::start_list(column, row);
  }

  template <class Given>
  [[gnu::always_inline]] void push_back(const Given& element) {
    if constexpr (detail::FixedWidth<typename detail::Unwrapped<T>::type>) {
      // The end is stored last, so that a loop can keep it in a register.
      const std::int64_t next = room_for(1);
      detail::write_given<T>(*elements_, next, element);
      set_end(next + 1);
    } else {
      detail::write_given<T>(*elements_, add_elements(1), element);
    }
  }

  // Adds all the elements of a range. Those of an Array are copied in bulk.
  template <class Range>
  [[gnu::always_inline]] void append(Range&& elements) {
    if constexpr (detail::IsArrayOf<Range, T>) {
      detail::ArrayCopier::append(column(), row(), elements);
    } else if constexpr (detail::FixedWidth<typename detail::Unwrapped<T>::type> &&
                         requires { elements.size(); }) {
      std::int64_t next = add_elements(static_cast<std::int64_t>(elements.size()));
      for (const auto& element : elements) detail::write_given<T>(*elements_, next++, element);
    } else {
      for (const auto& element : elements) push_back(element);
    }
  }

  // Adds numbers, dates or timestamps, all of which must be set before anything else is written.
  [[gnu::always_inline]] std::span<T> extend(std::size_t count) requires detail::Spannable<T> {
    const std::int64_t first = add_elements(detail::count_for_host(count));
    return {static_cast<T*>(elements_->values) + first, count};
  }

  // Adds an element and returns its writer.
  auto add() { return typename detail::WriterFor<T>::Type(*elements_, add_elements(1)); }

 private:
  // Both return the row of the first new element.
  [[gnu::always_inline]] std::int64_t room_for(std::int64_t count) {
    return detail::reserve_child_rows(column(), row(), *elements_, count);
  }

  [[gnu::always_inline]] std::int64_t add_elements(std::int64_t count) {
    const std::int64_t first = room_for(count);
    set_end(first + count);
    return first;
  }

  void set_end(std::int64_t end) {
    detail::end_of(column(), row()) = static_cast<std::int32_t>(end);
  }

  UdfkitColumn* elements_;
};

// Starts as the empty map. The keys must differ.
template <class Key, class Mapped>
class MapWriter : public detail::WriterBase {
 public:
  using Result = Map<Key, Mapped>;
  MapWriter(UdfkitColumn& column, std::int64_t row) : WriterBase(column, row) {
    detail::start_row(column, row);
  }

  void insert(const Key& key, const auto& value) {
    detail::write_given<Mapped>(child(1), add_key(key), value);
  }

  // Adds an entry and returns the writer of its value.
  auto add(const Key& key) {
    return typename detail::WriterFor<Mapped>::Type(child(1), add_key(key));
  }

  // Adds an entry and returns the writers of its key and its value.
  auto add_entry() {
    const std::int64_t entry = detail::append_child_row(column(), row(), true);
    return std::pair(typename detail::WriterFor<Key>::Type(child(0), entry),
                     typename detail::WriterFor<Mapped>::Type(child(1), entry));
  }

 private:
  std::int64_t add_key(const Key& key) {
    const std::int64_t entry = detail::append_child_row(column(), row(), true);
    detail::Codec<Key>::write(child(0), entry, key);
    return entry;
  }
};

// Starts with every field NULL.
template <class... Fields>
class StructWriter : public detail::WriterBase {
  using List = detail::FieldList<Fields...>;

 public:
  using Result = Struct<Fields...>;
  StructWriter(UdfkitColumn& column, std::int64_t row) : WriterBase(column, row) {
    for (std::size_t index = 0; index < sizeof...(Fields); ++index)
      detail::write_null(child(index), row);
  }

  template <detail::FieldName Name>
  void set(const auto& value) {
    constexpr std::size_t index = List::template index_of<Name>();
    detail::write_given<typename List::template TypeAt<index>>(fresh_field(index), row(), value);
  }

  // Starts a field afresh and returns its writer.
  template <detail::FieldName Name>
  auto field() {
    constexpr std::size_t index = List::template index_of<Name>();
    using Part = typename List::template TypeAt<index>;
    return typename detail::WriterFor<Part>::Type(fresh_field(index), row());
  }
};

// Writes the type that `initialize` chose, and fails the call on any other. Starts as NULL.
class Writer : public detail::WriterBase {
 public:
  using Result = Value;
  Writer(UdfkitColumn& column, std::int64_t row) : WriterBase(column, row) {
    detail::write_null(column, row);
  }

  TypeView type() const { return TypeView(*column().type); }

  template <detail::SqlType T>
  void set(const T& value) {
    detail::require_writable<T>(column());
    detail::take_back(column(), row());
    detail::Codec<T>::write(column(), row(), value);
  }
  void set(const char* text) { set(std::string_view(text)); }

  // Starts the value afresh through a typed writer, such as ArrayWriter<Value>.
  template <detail::AnyWriter Typed>
  Typed as() {
    detail::require_writable<typename Typed::Result>(column());
    detail::take_back(column(), row());
    return Typed(column(), row());
  }

  // Makes a struct not NULL, starts one of its fields afresh and returns its writer.
  Writer field(std::size_t index) {
    type().field_name(index);
    detail::set_bit(column().validity, row(), true);
    if (detail::get_bit(child(index).validity, row())) return {fresh_field(index), row()};
    return Writer(WriterBase(child(index), row()));
  }

 private:
  // For a row that is NULL already.
  explicit Writer(WriterBase null) : WriterBase(null) {}
};

namespace detail {

template <>
struct WriterFor<std::string_view> {
  using Type = StringWriter;
};
template <>
struct WriterFor<std::string> : WriterFor<std::string_view> {};
template <class T>
struct WriterFor<Array<T>> {
  using Type = ArrayWriter<T>;
};
template <class Key, class Mapped>
struct WriterFor<Map<Key, Mapped>> {
  using Type = MapWriter<Key, Mapped>;
};
template <class... Fields>
struct WriterFor<Struct<Fields...>> {
  using Type = StructWriter<Fields...>;
};
template <>
struct WriterFor<Value> {
  using Type = Writer;
};
template <>
struct WriterFor<PresentValue> : WriterFor<Value> {};

}  // namespace detail
}  // namespace udfkit
