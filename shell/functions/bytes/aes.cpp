// AES as Java does it by default: each block by itself (ECB), with the padding of PKCS #5.
#include "bytes.hpp"

#include <openssl/aes.h>

namespace hive {
namespace {

constexpr std::size_t aes_block = AES_BLOCK_SIZE;

template <auto Expand, auto ChangeBlock>
class Cipher {
 public:
  // Whether the key has a length of AES. It is expanded only when it differs from the last one.
  bool choose_key(Text key) {
    if (key.size() != 16 && key.size() != 24 && key.size() != 32) return false;
    if (key == key_) return true;
    key_ = key;
    Expand(unsigned_data(key), static_cast<int>(key.size() * 8), &expanded_);
    return true;
  }

  // In place, on whole blocks.
  void apply(std::string& bytes) const {
    for (std::size_t at = 0; at < bytes.size(); at += aes_block) {
      auto* block = reinterpret_cast<unsigned char*>(&bytes[at]);
      ChangeBlock(block, block, &expanded_);
    }
  }

 private:
  std::string key_;
  AES_KEY expanded_;
};

template <class Input, class Key>
struct EncryptWith {
  std::optional<Binary> evaluate(Input input, Key key) {
    if (!cipher.choose_key(bytes_of(key))) return std::nullopt;
    bytes = bytes_of(input);
    const std::size_t padding = aes_block - bytes.size() % aes_block;
    cipher.apply(bytes.append(padding, static_cast<char>(padding)));
    return Binary{bytes};
  }
  Cipher<AES_set_encrypt_key, AES_encrypt> cipher;
  std::string bytes;
};

template <class Key>
struct DecryptWith {
  std::optional<Binary> evaluate(Binary input, Key key) {
    if (!cipher.choose_key(bytes_of(key)) || input.bytes.size() % aes_block != 0)
      return std::nullopt;
    if (input.bytes.empty()) return input;
    bytes = input.bytes;
    cipher.apply(bytes);
    const std::size_t padding = static_cast<unsigned char>(bytes.back());
    if (padding == 0 || padding > aes_block) return std::nullopt;
    const std::size_t size = bytes.size() - padding;
    if (bytes.find_first_not_of(bytes.back(), size) != Text::npos) return std::nullopt;
    return Binary{{bytes.data(), size}};
  }
  Cipher<AES_set_decrypt_key, AES_decrypt> cipher;
  std::string bytes;
};

using Encrypt = Overloads<EncryptWith<Text, Text>, EncryptWith<Text, Binary>,
                          EncryptWith<Binary, Text>, EncryptWith<Binary, Binary>>;
using Decrypt = Overloads<DecryptWith<Text>, DecryptWith<Binary>>;

}  // namespace

HIVE_FUNCTION("aes_encrypt", Encrypt,
              "(x, key) - x encrypted with AES in ECB mode; NULL unless the key has 16, 24 or 32 "
              "bytes",
              "('ABC', '1234567890123456') = unbase64('y6Ss+zCYObpCbgfWfyNWTw==')", "true");
HIVE_FUNCTION("aes_decrypt", Decrypt,
              "(binary, key) - undoes aes_encrypt; NULL if the key or the padding is wrong",
              "(unbase64('y6Ss+zCYObpCbgfWfyNWTw=='), '1234567890123456')", "ABC");

}  // namespace hive
