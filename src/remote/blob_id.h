#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fatwood {

// Names bytes that travel between machines.
struct BlobId {
  static constexpr std::uint64_t largest = std::uint64_t{4} << 30;

  std::string sha256;  // in lower-case hex
  std::uint64_t size = 0;

  [[nodiscard]] static BlobId to(std::string_view bytes);
  // For one that has come from elsewhere. Throws Error(damaged) unless it is well-formed, and so safe in a path.
  [[nodiscard]] static BlobId checked(std::string_view sha256, std::uint64_t size);

  friend bool operator==(const BlobId&, const BlobId&) = default;
};

}  // namespace fatwood
