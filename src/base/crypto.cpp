#include "base/crypto.h"

#include <sodium.h>

#include "base/error.h"

namespace fatwood {
namespace {

const unsigned char* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}
unsigned char* unsigned_bytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

void start_sodium() {
  static const bool is_ready = sodium_init() >= 0;
  if (!is_ready) throw Error(ErrorKind::system, "libsodium does not start");
}

}  // namespace

std::string sha256(std::string_view bytes) {
  start_sodium();
  std::string hash(crypto_hash_sha256_BYTES, '\0');
  crypto_hash_sha256(unsigned_bytes(hash), unsigned_bytes(bytes), bytes.size());
  return hash;
}

std::string to_base64(std::string_view bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  sodium_bin2base64(text.data(), text.size(), unsigned_bytes(bytes), bytes.size(), sodium_base64_VARIANT_ORIGINAL);
  text.pop_back();
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  std::size_t size = 0;
  if (text.empty() || sodium_base642bin(unsigned_bytes(bytes), bytes.size(), text.data(), text.size(), nullptr, &size,
                                        nullptr, sodium_base64_VARIANT_ORIGINAL) != 0) {
    return std::nullopt;
  }
  return bytes.substr(0, size);
}

std::string make_secret_key() {
  start_sodium();
  std::string public_key(public_key_size, '\0');
  std::string secret_key(secret_key_size, '\0');
  crypto_sign_keypair(unsigned_bytes(public_key), unsigned_bytes(secret_key));
  return secret_key;
}

std::string sign(std::string_view message, std::string_view secret_key) {
  start_sodium();
  std::string signature(crypto_sign_BYTES, '\0');
  crypto_sign_detached(unsigned_bytes(signature), nullptr, unsigned_bytes(message), message.size(),
                       unsigned_bytes(secret_key));
  return signature;
}

bool is_signed(std::string_view message, std::string_view signature, std::string_view public_key) {
  start_sodium();
  return signature.size() == crypto_sign_BYTES &&
         crypto_sign_verify_detached(unsigned_bytes(signature), unsigned_bytes(message), message.size(),
                                     unsigned_bytes(public_key)) == 0;
}

}  // namespace fatwood
