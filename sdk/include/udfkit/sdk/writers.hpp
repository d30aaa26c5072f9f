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

  void set_null() { write_null(*column_, row_); }

 protected:
  UdfkitColumn& column() const { return *column_; }
  UdfkitColumn& child(std::size_t index) const { return *column_->children[index]; }
  std::int64_t row() const { return row_; }

  void start_empty() {
    mark_valid(*column_, row_);
    start_row(*column_, row_);
  }

  void start_with_null_fields() {
    set_null();
    mark_valid(*column_, row_);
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

// A part's value, or std::nullopt whether or not its declared type is optional.
template <class T, class Given>
void write_given(UdfkitColumn& column, std::int64_t row, const Given& value) {
  if constexpr (std::is_same_v<Given, std::nullopt_t>) {
    write_null(column, row);
  } else if constexpr (IsOptional<Given>::value && !IsOptional<T>::value) {
    write_part<std::optional<T>>(column, row, value);
  } else {
    write_part<T>(column, row, value);
  }
}

}  // namespace detail

// Starts as the empty string.
class StringWriter : public detail::WriterBase {
 public:
  using Result = std::string_view;
  StringWriter(UdfkitColumn& column, std::int64_t row) : WriterBase(column, row) { start_empty(); }

  void append(std::string_view text) { detail::append_bytes(column(), row(), text); }
  void push_back(char byte) { append({&byte, 1}); }
};

// Starts as the empty array.
template <class T>
class ArrayWriter : public detail::WriterBase {
 public:
  using Result = Array<T>;
  ArrayWriter(UdfkitColumn& column, std::int64_t row)
      : WriterBase(column, row), elements_(&child(0)) {
    detail::mark_valid(column, row);
    std::int32_t* offsets = detail::offsets_of(column) + row;
    offsets[1] = offsets[0];
  }

  [[gnu::always_inline]] void push_back(const auto& element) {
    detail::write_given<T>(*elements_, next_row(), element);
  }

  // Adds numbers, dates or timestamps, all of which must be set before anything else is written.
  [[gnu::always_inline]] std::span<T> extend(std::size_t count) requires detail::Spannable<T> {
    return {detail::append_fixed_rows<T>(*elements_, end_offset(), count), count};
  }

  // Adds an element and returns its writer.
  auto add() { return typename detail::WriterFor<T>::Type(*elements_, next_row()); }

 private:
  std::int32_t& end_offset() const { return detail::offsets_of(column())[row() + 1]; }

  [[gnu::always_inline]] std::int64_t next_row() {
    std::int32_t& end = end_offset();
    const std::int64_t element = end;
    detail::reserve_rows(*elements_, element + 1);
    end = static_cast<std::int32_t>(element + 1);
    return element;
  }

  UdfkitColumn* elements_;
};

// Starts as the empty map. The keys must differ.
template <class Key, class Mapped>
class MapWriter : public detail::WriterBase {
 public:
  using Result = Map<Key, Mapped>;
  MapWriter(UdfkitColumn& column, std::int64_t row) : WriterBase(column, row) { start_empty(); }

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
    detail::write_part<Key>(child(0), entry, key);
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
    start_with_null_fields();
  }

  template <detail::FieldName Name>
  void set(const auto& value) {
    constexpr std::size_t index = List::template index_of<Name>();
    detail::write_given<typename List::template TypeAt<index>>(child(index), row(), value);
  }

  // Starts a field afresh and returns its writer.
  template <detail::FieldName Name>
  auto field() {
    constexpr std::size_t index = List::template index_of<Name>();
    using Part = typename List::template TypeAt<index>;
    return typename detail::WriterFor<Part>::Type(child(index), row());
  }
};

// Writes the type that `initialize` chose, and fails the call on any other. Starts as NULL.
class Writer : public detail::WriterBase {
 public:
  using Result = Value;
  Writer(UdfkitColumn& column, std::int64_t row) : WriterBase(column, row) { set_null(); }

  TypeView type() const { return TypeView(*column().type); }

  template <detail::SqlType T>
  void set(const T& value) {
    require<T>();
    detail::write_part(column(), row(), value);
  }
  void set(const char* text) { set(std::string_view(text)); }

  // Starts the value afresh through a typed writer, such as ArrayWriter<Value>.
  template <detail::AnyWriter Typed>
  Typed as() {
    require<typename Typed::Result>();
    return Typed(column(), row());
  }

  // Makes a struct not NULL, starts one of its fields afresh and returns its writer.
  Writer field(std::size_t index) {
    type().field_name(index);
    detail::set_bit(column().validity, row(), true);
    return {child(index), row()};
  }

 private:
  template <class T>
  void require() const {
    if (!detail::Codec<T>::matches(*column().type)) {
      detail::refuse([own = type()] {
        return "wrote a value of type " + detail::spelling_of<T>() + " as " + own.spelling();
      });
    }
  }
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

}  // namespace detail
}  // namespace udfkit
