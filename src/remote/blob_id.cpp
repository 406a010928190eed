#include "remote/blob_id.h"

#include <fmt/format.h>

#include "base/crypto.h"
#include "base/error.h"

namespace fatwood {
namespace {

constexpr std::size_t sha256_size = 32;

}  // namespace

BlobId BlobId::to(std::string_view bytes) {
  BlobId reference{.size = bytes.size()};
  for (const unsigned char byte : fatwood::sha256(bytes)) reference.sha256 += fmt::format("{:02x}", byte);
  return reference;
}

BlobId BlobId::checked(std::string_view sha256, std::uint64_t size) {
  const bool is_hex = sha256.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  if (!is_hex || sha256.size() != 2 * sha256_size) throw Error(ErrorKind::damaged, "a SHA-256 is malformed");
  if (size > largest) throw Error(ErrorKind::damaged, "a file is larger than 4 GiB");
  return {std::string(sha256), size};
}

}  // namespace fatwood
