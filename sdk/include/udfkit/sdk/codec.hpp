// How each C++ type is spelled in SQL, read from an input and written to a result.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "udfkit/sdk/column.hpp"
#include "udfkit/sdk/scalars.hpp"
#include "udfkit/sql_text/type_names.hpp"

namespace udfkit::detail {

// A specialisation has:
//   spell(out)                  appends the type's spelling, at compile time or at run time
//   matches(type)               whether a column of that type can be read or written as T
//   Reader(input)[row]          a row that is not NULL
//   write(column, row, value)   a row that has room and is marked valid
template <class T>
struct Codec {};

template <class T>
concept SqlType = requires(const UdfkitType& type) {
  Codec<T>::matches(type);
};

template <class T>
struct IsOptional : std::false_type {};
template <class T>
struct IsOptional<std::optional<T>> : std::true_type {};

// Whether T can stand for a NULL.
template <class T>
struct IsNullable : IsOptional<T> {};

// T without its std::optional.
template <class T>
struct Unwrapped : std::type_identity<T> {};
template <class T>
struct Unwrapped<std::optional<T>> : std::type_identity<T> {};

// Whether T leaves its SQL type to `initialize`.
template <class T>
struct IsDynamic : std::false_type {};

// An untyped NULL can be read as anything, since it has no value to read.
template <class T>
bool can_read(const UdfkitType& type) {
  return type.id == UDFKIT_TYPE_NULL || Codec<T>::matches(type);
}

template <class T>
std::string spelling_of() {
  std::string spelling;
  Codec<T>::spell(spelling);
  return spelling;
}

template <class Out>
constexpr void spell_number(Out& out, std::size_t number) {
  if (number >= 10) spell_number(out, number / 10);
  out += static_cast<char>('0' + number % 10);
}

template <class T, int Id>
struct FixedCodec {
  using Fixed = T;

  static constexpr void spell(auto& out) { out += sql_text::type_name(Id); }
  static bool matches(const UdfkitType& type) { return type.id == Id; }

  class Reader {
   public:
    explicit Reader(Input input) : values_(static_cast<const char*>(input.array->buffers[1])) {}

    T operator[](std::int64_t row) const {
      T value;
      std::memcpy(static_cast<void*>(&value), values_ + row * std::int64_t{sizeof(T)}, sizeof(T));
      return value;
    }

    // The row need not exist.
    void prefetch(std::int64_t row) const {
      __builtin_prefetch(std::bit_cast<const void*>(std::bit_cast<std::uintptr_t>(values_) +
                                                    static_cast<std::size_t>(row) * sizeof(T)));
    }

   private:
    const char* values_;
  };

  static void write(UdfkitColumn& column, std::int64_t row, T value) {
    store(column.values, row, value);
  }

  static void store(void* values, std::int64_t row, T value) {
    if constexpr (alignof(T) <= 8) {
      static_cast<T*>(values)[row] = value;
    } else {
      std::memcpy(static_cast<char*>(values) + row * std::int64_t{sizeof(T)}, &value, sizeof(T));
    }
  }
};

template <class T>
concept FixedWidth = requires {
  typename Codec<T>::Fixed;
};

// The host's memory is aligned for these.
template <class T>
concept Spannable = FixedWidth<T> && alignof(T) <= 8;

template <class T>
concept SqlInteger = std::signed_integral<T> && !std::same_as<T, char> && sizeof(T) <= 8;

template <SqlInteger T>
struct Codec<T> : FixedCodec<T, UDFKIT_TYPE_TINYINT + __builtin_ctz(sizeof(T))> {};
template <>
struct Codec<float> : FixedCodec<float, UDFKIT_TYPE_FLOAT> {};
template <>
struct Codec<double> : FixedCodec<double, UDFKIT_TYPE_DOUBLE> {};
template <>
struct Codec<Ordered<float>> : FixedCodec<Ordered<float>, UDFKIT_TYPE_FLOAT> {};
template <>
struct Codec<Ordered<double>> : FixedCodec<Ordered<double>, UDFKIT_TYPE_DOUBLE> {};
template <>
struct Codec<Date> : FixedCodec<Date, UDFKIT_TYPE_DATE> {};
template <>
struct Codec<Timestamp> : FixedCodec<Timestamp, UDFKIT_TYPE_TIMESTAMP> {};
template <>
struct Codec<Instant> : FixedCodec<Instant, UDFKIT_TYPE_INSTANT> {};

template <int Precision, int Scale>
struct Codec<Decimal<Precision, Scale>>
    : FixedCodec<Decimal<Precision, Scale>, UDFKIT_TYPE_DECIMAL> {
  static constexpr void spell(auto& out) {
    out += "decimal(";
    spell_number(out, Precision);
    out += ',';
    spell_number(out, Scale);
    out += ')';
  }

  static bool matches(const UdfkitType& type) {
    return type.id == UDFKIT_TYPE_DECIMAL && type.precision == Precision && type.scale == Scale;
  }
};

// In a generic function, the unscaled value of a decimal of any precision and scale.
template <>
struct Codec<Int128> : FixedCodec<Int128, UDFKIT_TYPE_DECIMAL> {};
template <>
struct IsDynamic<Int128> : std::true_type {};

template <>
struct Codec<bool> {
  static constexpr void spell(auto& out) { out += "boolean"; }
  static bool matches(const UdfkitType& type) { return type.id == UDFKIT_TYPE_BOOLEAN; }

  class Reader {
   public:
    explicit Reader(Input input) : bits_(input.array->buffers[1]) {}
    bool operator[](std::int64_t row) const { return get_bit(bits_, row); }

   private:
    const void* bits_;
  };

  static void write(UdfkitColumn& column, std::int64_t row, bool value) {
    set_bit(column.values, row, value);
  }
};

template <class T>
class BytesReaderAs {
 public:
  explicit BytesReaderAs(Input input) : bytes_(input) {}
  T operator[](std::int64_t row) const { return T{bytes_[row]}; }

 private:
  BytesReader bytes_;
};

template <class View>
class ViewReader {
 public:
  explicit ViewReader(Input input) : input_(input) {}
  View operator[](std::int64_t row) const { return View(input_, row); }

 private:
  Input input_;
};

template <>
struct Codec<std::string_view> {
  static constexpr void spell(auto& out) { out += "string"; }
  static bool matches(const UdfkitType& type) { return type.id == UDFKIT_TYPE_STRING; }
  using Reader = BytesReader;

  static void write(UdfkitColumn& column, std::int64_t row, std::string_view value) {
    start_row(column, row);
    append_bytes(column, row, value);
  }
};

template <>
struct Codec<std::string> : Codec<std::string_view> {
  using Reader = BytesReaderAs<std::string>;
};

template <>
struct Codec<Binary> {
  static constexpr void spell(auto& out) { out += "binary"; }
  static bool matches(const UdfkitType& type) { return type.id == UDFKIT_TYPE_BINARY; }
  using Reader = BytesReaderAs<Binary>;

  static void write(UdfkitColumn& column, std::int64_t row, Binary value) {
    Codec<std::string_view>::write(column, row, value.bytes);
  }
};

template <SqlType T>
struct Codec<std::optional<T>> {
  static constexpr void spell(auto& out) { Codec<T>::spell(out); }
  static bool matches(const UdfkitType& type) { return Codec<T>::matches(type); }

  class Reader {
   public:
    explicit Reader(Input input) : input_(input), values_(input) {}

    std::optional<T> operator[](std::int64_t row) const {
      if (input_.is_null(row)) return std::nullopt;
      return values_[row];
    }

   private:
    Input input_;
    typename Codec<T>::Reader values_;
  };

  static void write(UdfkitColumn& column, std::int64_t row, const std::optional<T>& value) {
    if (value) {
      Codec<T>::write(column, row, *value);
    } else if constexpr (FixedWidth<T>) {
      set_bit(column.validity, row, false);
    } else {
      write_null(column, row);
    }
  }
};
template <class T>
struct IsDynamic<std::optional<T>> : IsDynamic<T> {};

template <class T>
[[gnu::always_inline]] inline void require_writable(const UdfkitColumn& column) {
  if (!Codec<T>::matches(*column.type)) {
    refuse([type = column.type] {
      return "wrote a value of type " + spelling_of<T>() + " as " + type->spelling;
    });
  }
}

[[noreturn]] inline void refuse_null(const UdfkitType* type) {
  refuse([type] {
    return std::string("found a NULL where a value of type ") + type->spelling +
           " is needed; the function would take it as a std::optional";
  });
}

// Reads part of a nested value. The host leaves out rows only for a NULL argument, not for one
// inside it.
template <class T>
T read_part(Input input, std::int64_t row) {
  if constexpr (!IsNullable<T>::value) {
    if (input.is_null(row)) refuse_null(input.type);
  }
  return typename Codec<T>::Reader(input)[row];
}

}  // namespace udfkit::detail
