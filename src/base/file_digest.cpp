#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include <array>
#include <cerrno>

#include "base/files.h"

namespace fatwood {

// In pieces, since some of torch's libraries are a gigabyte each.
std::optional<Digest> try_digest_file(const fs::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) return std::nullopt;
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  std::array<char, 65536> piece;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled by read
  while (const ssize_t count = ::read(file.number(), piece.data(), piece.size())) {
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count > 0) XXH3_128bits_update(&state, piece.data(), static_cast<std::size_t>(count));
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return Digest{hash.high64, hash.low64};
}

}  // namespace fatwood
