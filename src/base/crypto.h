#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fatwood {

// The 32 bytes of the hash.
[[nodiscard]] std::string sha256(std::string_view bytes);

[[nodiscard]] std::string to_base64(std::string_view bytes);
// Nothing for any other text.
[[nodiscard]] std::optional<std::string> from_base64(std::string_view text);

// Ed25519. A secret key is a seed followed by its public key.
inline constexpr std::size_t public_key_size = 32;
inline constexpr std::size_t secret_key_size = 64;

[[nodiscard]] std::string make_secret_key();
[[nodiscard]] std::string sign(std::string_view message, std::string_view secret_key);
[[nodiscard]] bool is_signed(std::string_view message, std::string_view signature, std::string_view public_key);

}  // namespace fatwood
