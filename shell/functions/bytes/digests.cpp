#include "bytes.hpp"

#include <openssl/md5.h>
#include <openssl/sha.h>
#include <zlib.h>

#include <array>

namespace hive {
namespace {

template <class Context, auto Start, auto Add, auto Finish, std::size_t Size>
class HexDigest {
 public:
  Text of(Text bytes) {
    Context context;
    std::array<unsigned char, Size> digest;
    Start(&context);
    Add(&context, bytes.data(), bytes.size());
    Finish(digest.data(), &context);
    for (std::size_t index = 0; index < Size; ++index) {
      digits_[2 * index] = digit(digest[index] >> 4);
      digits_[2 * index + 1] = digit(digest[index] & 15);
    }
    return {digits_.data(), digits_.size()};
  }

 private:
  static char digit(unsigned char value) {
    return static_cast<char>(value + (value < 10 ? '0' : 'a' - 10));
  }

  std::array<char, 2 * Size> digits_;
};

using Md5 = HexDigest<MD5_CTX, MD5_Init, MD5_Update, MD5_Final, MD5_DIGEST_LENGTH>;
using Sha1 = HexDigest<SHA_CTX, SHA1_Init, SHA1_Update, SHA1_Final, SHA_DIGEST_LENGTH>;

template <class Algorithm, class Input>
struct DigestOf {
  Text evaluate(Input input) { return algorithm.of(bytes_of(input)); }
  Algorithm algorithm;
};

template <class Input>
struct Sha2Of {
  std::optional<Text> evaluate(Input input, int bits) {
    switch (bits) {
      case 1: return sha1.of(bytes_of(input));  // Hive asks Java for "SHA-" and the number.
      case 224: return sha224.of(bytes_of(input));
      case 0:
      case 256: return sha256.of(bytes_of(input));
      case 384: return sha384.of(bytes_of(input));
      case 512: return sha512.of(bytes_of(input));
      default: return std::nullopt;
    }
  }

  Sha1 sha1;
  HexDigest<SHA256_CTX, SHA224_Init, SHA224_Update, SHA224_Final, SHA224_DIGEST_LENGTH> sha224;
  HexDigest<SHA256_CTX, SHA256_Init, SHA256_Update, SHA256_Final, SHA256_DIGEST_LENGTH> sha256;
  HexDigest<SHA512_CTX, SHA384_Init, SHA384_Update, SHA384_Final, SHA384_DIGEST_LENGTH> sha384;
  HexDigest<SHA512_CTX, SHA512_Init, SHA512_Update, SHA512_Final, SHA512_DIGEST_LENGTH> sha512;
};

template <class Input>
struct Crc32Of {
  static std::int64_t evaluate(Input input) {
    const Text bytes = bytes_of(input);
    return static_cast<std::int64_t>(crc32_z(0, unsigned_data(bytes), bytes.size()));
  }
};

struct MaskHashOfOther {
  static Type initialize(const Call& call) {
    if (call.type(0).is_nested()) call.refuse_type(0, "a plain value");
    return call.type(0);
  }
  static Value evaluate(Value) { return {}; }
};

template <class Algorithm>
using Digest = Overloads<DigestOf<Algorithm, Text>, DigestOf<Algorithm, Binary>>;
using Sha2 = Overloads<Sha2Of<Text>, Sha2Of<Binary>>;
using Crc32 = Overloads<Crc32Of<Text>, Crc32Of<Binary>>;
using MaskHash = Overloads<DigestOf<Md5, Text>, MaskHashOfOther>;

}  // namespace

HIVE_FUNCTION("md5", Digest<Md5>, "(x) - the MD5 of a string or a binary, in hexadecimal digits",
              "('ABC')", "902fbdd2b1df0c4f70b4a5d23525e932");
HIVE_FUNCTION("sha1", Digest<Sha1>,
              "(x) - the SHA-1 of a string or a binary, in hexadecimal digits", "('ABC')",
              "3c01bdbb26f358bab27f267924aa2c9a03fcfdb8");
HIVE_FUNCTION("sha", Digest<Sha1>, "(x) - the same as sha1", "('ABC')",
              "3c01bdbb26f358bab27f267924aa2c9a03fcfdb8");
HIVE_FUNCTION("sha2", Sha2,
              "(x, bits) - the SHA-2 of 224, 256 (or 0), 384 or 512 bits; NULL for other sizes",
              "('ABC', 224)", "107c5072b799c4771f328304cfe1ebb375eb6ea7f35a3aa753836fad");
HIVE_FUNCTION("crc32", Crc32, "(x) - the CRC-32 of a string or a binary", "('ABC')", "2743272264");
HIVE_FUNCTION("mask_hash", MaskHash, "(x) - the MD5 of a string; NULL for any other type",
              "('ABC')", "902fbdd2b1df0c4f70b4a5d23525e932");

}  // namespace hive
