#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fatwood {

// One zstd frame, with its size and a checksum.
[[nodiscard]] std::string compress(std::string_view bytes);

// Throws Error(damaged), also if there would be more than `most_bytes`.
[[nodiscard]] std::string decompress(std::string_view frame, std::uint64_t most_bytes);

}  // namespace fatwood
