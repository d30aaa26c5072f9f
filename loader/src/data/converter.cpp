#include "data/converter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "data/decimal.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/format.hpp"
#include "udfkit/loader/parsing.hpp"
#include "udfkit/sql_text/reading.hpp"

namespace udfkit::loader {
namespace {

// One division is exact only while both numbers are; past that, parsing rounds correctly.
template <class Float>
Float decimal_to_float(Int128 unscaled, int scale, Int128 divisor) {
  constexpr Int128 exact = Int128{1} << std::numeric_limits<Float>::digits;
  if (-exact < unscaled && unscaled < exact && divisor < exact) {
    return static_cast<Float>(static_cast<std::int64_t>(unscaled)) /
           static_cast<Float>(static_cast<std::int64_t>(divisor));
  }
  char text[48];
  Float value = 0;
  std::from_chars(text, fmt::format_to(text, "{}e-{}", unscaled, scale), value);
  return value;
}

template <class To, class From>
std::optional<To> to_integer(From value) {
  if (value < std::numeric_limits<To>::min() || value > std::numeric_limits<To>::max())
    return std::nullopt;
  return static_cast<To>(value);
}

// An endless date is an endless timestamp.
std::optional<std::int64_t> midnight_of(std::int32_t days) {
  if (days >= INT32_MAX || days <= -INT32_MAX) return days < 0 ? -INT64_MAX : INT64_MAX;
  return to_integer<std::int64_t>(Int128{days} * sql_text::microseconds_per_day);
}

[[noreturn]] void refuse_value(const ColumnView& source, std::int64_t row, const Type& target) {
  std::string value;
  append_value(value, source, row);
  throw Error(
      fmt::format("has the value {}, which is out of range for {}", value, target.spelling()),
      UDFKIT_BAD_ARGUMENT, row);
}

}  // namespace

Converter::Converter(Type target) : target_(std::move(target)), node_(target_) {
  for (const Type& child : target_.children())
    children_.push_back(std::make_unique<Converter>(child));
}

const ArrowArray& Converter::convert(const ColumnView& source, const Matters& matters) {
  if (source.type() == target_) return source.array();
  if (source.type().id() == TypeId::Null) return all_null(source.size());
  if (target_.is_nested()) return convert_children(source, matters);
  if (target_.id() == TypeId::String) return to_string(source);
  switch (source.type().id()) {
    case TypeId::Tinyint: return from_number<std::int8_t>(source, matters);
    case TypeId::Smallint: return from_number<std::int16_t>(source, matters);
    case TypeId::Int: return from_number<std::int32_t>(source, matters);
    case TypeId::Bigint: return from_number<std::int64_t>(source, matters);
    case TypeId::Decimal: return from_number<Int128>(source, matters);
    case TypeId::Float:
      return convert_each<double, float>(source, matters,
                                         [](float value) { return std::optional<double>(value); });
    case TypeId::Date:
      return convert_each<std::int64_t, std::int32_t>(source, matters, midnight_of);
    default: return from_string(source);
  }
}

// Nothing writes to these buffers for an untyped NULL, so they are still zero.
const ArrowArray& Converter::all_null(std::int64_t count) {
  for (std::size_t index = 0; index < children_.size(); ++index) {
    node_.set_child(index, children_[index]->all_null(target_.id() == TypeId::Struct ? count : 0));
  }
  return node_.set(count, validity_.grow<std::uint64_t>(words_for_bits(count)),
                   values_.grow<Int128>(count + 1), "");
}

const ArrowArray& Converter::convert_children(const ColumnView& source, const Matters& matters) {
  const bool is_struct = target_.id() == TypeId::Struct;
  const auto row_of = [&](std::int64_t part) -> std::int64_t {
    if (is_struct) return part;
    const auto* offsets = source.values<std::int32_t>();
    return std::upper_bound(offsets, offsets + source.size(), part) - offsets - 1;
  };
  const Matters part_matters = [&](std::int64_t part) {
    return !source.is_null(row_of(part)) && matters(row_of(part));
  };
  try {
    for (std::size_t index = 0; index < children_.size(); ++index) {
      node_.set_child(index, children_[index]->convert(source.child(index), part_matters));
    }
  } catch (const Error& error) {
    if (!error.row()) throw;
    throw Error(error.what(), error.status(), row_of(*error.row()));
  }
  return node_.set(source.size(), source.array().buffers[0],
                   is_struct ? nullptr : source.array().buffers[1]);
}

const ArrowArray& Converter::to_string(const ColumnView& source) {
  auto* offsets = values_.grow<std::int32_t>(source.size() + 1);
  bytes_.clear();
  for (std::int64_t row = 0; row < source.size(); ++row) {
    if (!source.is_null(row)) append_text(bytes_, source, row);
    if (std::ssize(bytes_) > max_offset)
      throw Error("becomes 2 GiB or more of text", UDFKIT_TOO_LARGE);
    offsets[row + 1] = static_cast<std::int32_t>(bytes_.size());
  }
  return node_.set(source.size(), source.array().buffers[0], offsets, bytes_.data());
}

// As in Hive's casts, text that is no such value becomes NULL.
const ArrowArray& Converter::from_string(const ColumnView& source) {
  const auto to_whole = [&]<class To>(To) -> const ArrowArray& {
    return parse_each<To>(source, [](std::string_view text) {
      const auto number = sql_text::parse_integer(text);
      return number ? to_integer<To>(*number) : std::nullopt;
    });
  };
  switch (target_.id()) {
    case TypeId::Tinyint: return to_whole(std::int8_t{});
    case TypeId::Smallint: return to_whole(std::int16_t{});
    case TypeId::Int: return to_whole(std::int32_t{});
    case TypeId::Bigint: return to_whole(std::int64_t{});
    case TypeId::Date: return parse_each<std::int32_t>(source, sql_text::parse_date);
    case TypeId::Timestamp: return parse_each<std::int64_t>(source, sql_text::parse_timestamp);
    default: return parse_each<double>(source, parse_double);
  }
}

template <class To, class Parse>
const ArrowArray& Converter::parse_each(const ColumnView& source, Parse parse) {
  auto* values = values_.grow<To>(source.size());
  void* validity = validity_.grow<std::uint64_t>(words_for_bits(source.size()));
  for (std::int64_t row = 0; row < source.size(); ++row) {
    const std::optional<To> value = source.is_null(row) ? std::nullopt : parse(source.bytes(row));
    values[row] = value.value_or(0);
    set_bit(validity, row, value.has_value());
  }
  return node_.set(source.size(), validity, values);
}

template <class From>
const ArrowArray& Converter::from_number(const ColumnView& source, const Matters& matters) {
  const int scale = source.type().scale();
  const auto to_float = [&]<class To>(To) -> const ArrowArray& {
    return convert_each<To, From>(
        source, matters, [scale, divisor = power_of_ten(scale)](From value) {
          if constexpr (std::is_same_v<From, Int128>)
            return std::optional(decimal_to_float<To>(value, scale, divisor));
          return std::optional(static_cast<To>(value));
        });
  };
  const auto to_whole = [&]<class To>(To) -> const ArrowArray& {
    return convert_each<To, From>(source, matters,
                                  [](From value) { return to_integer<To>(value); });
  };
  switch (target_.id()) {
    case TypeId::Tinyint: return to_whole(std::int8_t{});
    case TypeId::Smallint: return to_whole(std::int16_t{});
    case TypeId::Int: return to_whole(std::int32_t{});
    case TypeId::Bigint: return to_whole(std::int64_t{});
    case TypeId::Float: return to_float(float{});
    case TypeId::Double: return to_float(double{});
    default: return convert_each<Int128, From>(source, matters, Rescaler(scale, target_));
  }
}

template <class To, class From, class Convert>
const ArrowArray& Converter::convert_each(const ColumnView& source, const Matters& matters,
                                          Convert convert_one) {
  const std::int64_t count = source.size();
  const char* inputs = source.values<char>();
  char* outputs = values_.grow<char>(count * std::int64_t{sizeof(To)});
  for (std::int64_t row = 0; row < count; ++row) {
    From input;
    std::memcpy(&input, inputs + row * std::int64_t{sizeof input}, sizeof input);
    // What a NULL decimal holds could overflow in the arithmetic.
    if (std::is_same_v<From, Int128> && source.is_null(row)) input = 0;
    const std::optional<To> converted = convert_one(input);
    if (!converted && !source.is_null(row) && matters(row)) refuse_value(source, row, target_);
    const To output = converted.value_or(To{});
    std::memcpy(outputs + row * std::int64_t{sizeof output}, &output, sizeof output);
  }
  return node_.set(count, source.array().buffers[0], outputs);
}

}  // namespace udfkit::loader
