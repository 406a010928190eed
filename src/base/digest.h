#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace fatwood {

// 128 bits of XXH3. It guards against accidents, not against someone who can write to the store.
struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  [[nodiscard]] std::string hex() const;
  [[nodiscard]] static std::optional<Digest> from_hex(std::string_view text);

  friend auto operator<=>(const Digest&, const Digest&) = default;
};

[[nodiscard]] Digest digest_of(std::string_view bytes);

// Makes a key of several fields. Their boundaries count: "ab", "c" differs from "a", "bc".
class Hasher {
 public:
  Hasher& add(std::string_view text);
  Hasher& add(std::uint64_t number);
  Hasher& add(const Digest& digest);
  Hasher& add(std::span<const std::string> texts);

  [[nodiscard]] Digest finish() const { return digest_of(fields_); }

 private:
  std::string fields_;
};

}  // namespace fatwood
