#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "base/error.h"
#include "remote/blob_id.h"
#include "remote/keys.h"

namespace fatwood {

// A blob or an input list of an entry. A small one is in the entry, and any other in a compressed file.
struct Part {
  Digest name;  // in the store
  std::uint64_t size = 0;
  std::string bytes;
  BlobId file;

  [[nodiscard]] bool is_inside() const { return file.sha256.empty(); }
};

// One result, as it travels. Its files are named by their SHA-256, so a signature covers them too.
struct Entry {
  std::string topic;  // what it is a result of
  std::string head;
  std::vector<Part> blobs;
  std::vector<Part> lists;
  std::uint64_t milliseconds = 0;  // that it took to make; 0 if that is not known
};

class Untrusted : public Error {
 public:
  Untrusted() : Error(ErrorKind::damaged, "it has builds that no key in FATWOOD_TRUSTED_KEYS has signed") {}
};

// Compressed, and signed if there is a secret key.
[[nodiscard]] std::string seal(const Entry& entry, const Keys& keys);
// Throws Untrusted, or another Error(damaged).
[[nodiscard]] Entry unseal(std::string_view sealed, const Keys& keys);
// Equal for two that say the same and have one signer, whatever their times. Throws Error(damaged).
[[nodiscard]] Digest variant_of(std::string_view sealed);

}  // namespace fatwood
