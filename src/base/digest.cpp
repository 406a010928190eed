#include "base/digest.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <charconv>

namespace fatwood {

std::string Digest::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

std::optional<Digest> Digest::from_hex(std::string_view text) {
  constexpr std::size_t half = 16;
  const auto parse = [&](std::size_t start, std::uint64_t& number) {
    const char* end = text.data() + start + half;
    return std::from_chars(text.data() + start, end, number, 16).ptr == end;
  };
  Digest digest;
  if (text.size() != 2 * half || !parse(0, digest.high) || !parse(half, digest.low)) return std::nullopt;
  return digest;
}

Digest digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

Hasher& Hasher::add(std::string_view text) {
  constexpr std::size_t longest_copied = 4096;
  add(std::uint64_t{text.size()});
  if (text.size() > longest_copied) return add(digest_of(text));
  fields_ += text;
  return *this;
}

Hasher& Hasher::add(std::uint64_t number) {
  for (int shift = 0; shift < 64; shift += 8) fields_ += static_cast<char>(number >> shift);
  return *this;
}

Hasher& Hasher::add(const Digest& digest) { return add(digest.high).add(digest.low); }

Hasher& Hasher::add(std::span<const std::string> texts) {
  add(std::uint64_t{texts.size()});
  for (const std::string& text : texts) add(text);
  return *this;
}

}  // namespace fatwood
