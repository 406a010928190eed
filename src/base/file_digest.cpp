#include <xxhash.h>

#include <array>

#include "base/files.h"

namespace fatwood {

// In pieces, since some of torch's libraries are a gigabyte each.
std::optional<Digest> try_digest_file(const fs::path& path) {
  const Descriptor file(path, Descriptor::Purpose::read);
  if (!file) return std::nullopt;
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  std::array<char, 65536> piece;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled by read
  for (auto count = file.read_some(piece); count != 0; count = file.read_some(piece)) {
    if (!count) return std::nullopt;
    XXH3_128bits_update(&state, piece.data(), *count);
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return Digest{hash.high64, hash.low64};
}

}  // namespace fatwood
