#include <array>
#include <cstring>

#include "bytes.hpp"

namespace hive {
namespace {

constexpr Text base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

// The two digits of each 12 bits.
constexpr auto base64_pairs = [] {
  std::array<std::array<char, 2>, 4096> pairs{};
  for (std::size_t bits = 0; bits < pairs.size(); ++bits)
    pairs[bits] = {base64_digits[bits / 64], base64_digits[bits % 64]};
  return pairs;
}();

// Negative for a byte that is no digit. The two digits of the alphabet for URLs count too.
constexpr auto base64_values = [] {
  std::array<int, 256> values{};
  values.fill(-1);
  for (int value = 0; const char digit : base64_digits)
    values[static_cast<unsigned char>(digit)] = value++;
  values['-'] = values['+'];
  values['_'] = values['/'];
  return values;
}();

struct ToBase64 {
  static void evaluate(StringWriter result, Binary binary) {
    const unsigned char* in = unsigned_data(binary.bytes);
    std::size_t left = binary.bytes.size();
    char* out = result.extend((left + 2) / 3 * 4).data();
    for (; left >= 3; left -= 3, in += 3) out = put_digits(out, in[0] << 16 | in[1] << 8 | in[2]);
    if (left > 0) {
      out = put_digits(out, in[0] << 16 | (left == 2 ? in[1] << 8 : 0));
      out[-1] = '=';
      if (left == 1) out[-2] = '=';
    }
  }

  static char* put_digits(char* out, int bits) {
    std::memcpy(out, &base64_pairs[static_cast<std::size_t>(bits >> 12)], 2);
    std::memcpy(out + 2, &base64_pairs[bits & 0xFFF], 2);
    return out + 4;
  }
};

// As in Hive, this skips what is no digit, and stops at the first =.
struct FromBase64 {
  Binary evaluate(Text text) {
    const unsigned char* in = unsigned_data(text);
    const unsigned char* const end = in + text.size();
    if (buffer.size() < text.size()) buffer.resize(text.size());
    char* const start = buffer.data();
    char* out = start;
    for (; end - in >= 4; in += 4) {
      const int bits = base64_values[in[0]] << 18 | base64_values[in[1]] << 12 |
                       base64_values[in[2]] << 6 | base64_values[in[3]];
      if (bits < 0) break;
      for (const int shift : {16, 8, 0}) *out++ = static_cast<char>(bits >> shift);
    }
    for (int bits = 0, count = 0; in < end && *in != '='; ++in) {
      if (base64_values[*in] < 0) continue;
      bits = bits << 6 | base64_values[*in];
      count += 6;
      if (count < 8) continue;
      count -= 8;
      *out++ = static_cast<char>(bits >> count);
    }
    return {{start, out}};
  }

  std::string buffer;
};

}  // namespace

HIVE_FUNCTION("base64", ToBase64, "(binary) - its bytes in base 64", "(unhex('4D79'))", "TXk=");
HIVE_FUNCTION("unbase64", FromBase64, "(s) - the bytes that base 64 stands for", "('TXk=')", "My");

}  // namespace hive
