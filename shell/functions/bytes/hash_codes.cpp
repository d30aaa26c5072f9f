// The hash codes by which Hive puts rows into buckets.
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <udfkit/extras/time_text.hpp>

#include "time/zone.hpp"
#include "words.hpp"

namespace hive {
namespace {

using HashCode = std::uint32_t;

constexpr HashCode extended(HashCode code, HashCode next) { return code * 31 + next; }

// What `extended` makes of 0 and eight unsigned bytes, in three multiplications.
constexpr HashCode code_of_eight(std::uint64_t bytes) {
  constexpr std::uint64_t even_bytes = 0x00FF00FF00FF00FF;
  constexpr std::uint64_t even_pairs = 0x0000FFFF0000FFFF;
  const std::uint64_t pairs = (bytes & even_bytes) * 31 + (bytes >> 8 & even_bytes);
  const std::uint64_t fours = (pairs & even_pairs) * 31 * 31 + (pairs >> 16 & even_pairs);
  return static_cast<HashCode>(fours * 31 * 31 * 31 * 31 + (fours >> 32));
}

// Java's bytes are signed.
HashCode extended_by_bytes(HashCode code, Text bytes) {
  static constexpr auto powers = [] {
    std::array<HashCode, 9> all{1};
    for (std::size_t power = 1; power < all.size(); ++power)
      all[power] = extended(all[power - 1], 0);
    return all;
  }();
  const auto of_signed = [](Word word) {
    return code_of_eight(word ^ all_marks) - code_of_eight(all_marks);
  };
  if (bytes.empty()) return code;
  const std::size_t rest = (bytes.size() - 1) % 8 + 1;
  const std::size_t whole = bytes.size() - rest;
  for (std::size_t at = 0; at < whole; at += 8)
    code = code * powers[8] + of_signed(load_word(bytes.data() + at));

  // Zeros in front of the last bytes add nothing.
  return code * powers[rest] + of_signed(word_at(bytes, whole) << 8 * (8 - rest));
}

HashCode hash_code(Text text) { return extended_by_bytes(0, text); }
HashCode hash_code(int number) { return static_cast<HashCode>(number); }
HashCode hash_code(std::int64_t number) { return static_cast<HashCode>(number ^ number >> 32); }

// Every NaN has the same bits in Java.
template <class Bits, class Float>
HashCode code_of_float(Float number) {
  return hash_code(
      std::bit_cast<Bits>(std::isnan(number) ? std::numeric_limits<Float>::quiet_NaN() : number));
}
HashCode hash_code(double number) { return code_of_float<std::int64_t>(number); }

// That of Java's BigDecimal, without the zeros at the end of the fraction.
HashCode code_of_decimal(Int128 unscaled, int scale) {
  for (; scale > 0 && unscaled % 10 == 0; --scale) unscaled /= 10;
  const Int128 size = unscaled < 0 ? -unscaled : unscaled;
  HashCode code = 0;
  for (const int shift : {96, 64, 32, 0})
    code = extended(code, static_cast<HashCode>(size >> shift));
  return extended(unscaled < 0 ? -code : code, static_cast<HashCode>(scale));
}

bool has_timestamp(TypeView type) {
  for (std::size_t index = 0; index < type.child_count(); ++index) {
    if (has_timestamp(type.child(index))) return true;
  }
  return type.id() == TypeId::Timestamp;
}

class HashOfAny {
 public:
  void initialize(const Call& call) {
    for (const std::size_t argument : call.arguments_from(0)) {
      if (!zone_ && has_timestamp(call.type(argument))) zone_ = Zone::of_session(call.host());
    }
  }

  [[gnu::always_inline]] int evaluate(Variadic<Value> values) const {
    return static_cast<int>(code_of_list(values));
  }

 private:
  HashCode code_of_timestamp(Timestamp time) const {
    constexpr std::int64_t second = extras::microseconds_per_second;
    const std::int64_t seconds = zone_->instant_of(extras::floor_divide(time.microseconds, second));
    const std::int64_t nanoseconds = (time.microseconds % second + second) % second * 1000;
    return hash_code(seconds << 30 | nanoseconds);
  }

  [[gnu::always_inline]] HashCode code_of_list(const auto& values) const {
    HashCode code = 0;
    for (const Value value : values) code = extended(code, code_of(value));
    return code;
  }

  HashCode code_of_map(Map<Value, Value> entries) const {
    HashCode code = 0;
    for (const auto& [key, value] : entries) code += code_of(key) ^ code_of(value);
    return code;
  }

  HashCode code_of_struct(const Value& value) const {
    HashCode code = 0;
    for (std::size_t index = 0; index < value.type().child_count(); ++index)
      code = extended(code, code_of(value.field(index)));
    return code;
  }

  // Most keys are integers, whose code takes less time than a call.
  [[gnu::always_inline]] HashCode code_of(const Value& value) const {
    if (value.is_null()) return 0;
    if (value.type().id() == TypeId::Int) return hash_code(value.as<int>());
    if (value.type().id() == TypeId::Bigint) return hash_code(value.as<std::int64_t>());
    return code_of_other(value);
  }

  [[gnu::noinline]] HashCode code_of_other(Value value) const {
    switch (value.type().id()) {
      case TypeId::Boolean: return value.as<bool>() ? 1 : 0;
      case TypeId::Tinyint: return hash_code(value.as<std::int8_t>());
      case TypeId::Smallint: return hash_code(value.as<std::int16_t>());
      case TypeId::Float: return code_of_float<int>(value.as<float>());
      case TypeId::Double: return hash_code(value.as<double>());
      case TypeId::Decimal: return code_of_decimal(value.as<Int128>(), value.type().scale());
      case TypeId::String: return hash_code(value.as<Text>());
      case TypeId::Binary: return extended_by_bytes(1, value.as<Binary>().bytes);
      case TypeId::Date: return hash_code(value.as<Date>().days);
      case TypeId::Array: return code_of_list(value.as<Array<Value>>());
      case TypeId::Map: return code_of_map(value.as<Map<Value, Value>>());
      case TypeId::Struct: return code_of_struct(value);
      default: return code_of_timestamp(value.as<Timestamp>());
    }
  }

  std::optional<Zone> zone_;
};

// The commonest calls need no look at the type for each row.
template <class T>
struct HashOfOne {
  static bool accepts(const Call& call) { return call.size() == 1 && call.type(0).is<T>(); }
  static int evaluate(std::optional<T> value) {
    return value ? static_cast<int>(hash_code(*value)) : 0;
  }
};

using HiveHash = Overloads<HashOfOne<Text>, HashOfOne<int>, HashOfOne<std::int64_t>,
                           HashOfOne<double>, HashOfAny>;

}  // namespace

HIVE_FUNCTION("hash", HiveHash, "(a, b, ...) - Hive's hash code of the values", "('abc')", "96354",
              .handles_null = true);

}  // namespace hive
