// Version 2, which docs/formats.md describes.
#include "remote/entry.h"

#include <algorithm>

#include "base/codec.h"
#include "base/compression.h"
#include "base/crypto.h"

namespace fatwood {

template <>
struct Stored<BlobId> {
  static constexpr std::tuple members{&BlobId::sha256, &BlobId::size};
};
template <>
struct Stored<Part> {
  static constexpr std::tuple members{&Part::name, &Part::size, &Part::bytes, &Part::file};
};
template <>
struct Stored<Entry> {
  static constexpr std::tuple members{&Entry::topic, &Entry::head, &Entry::blobs, &Entry::lists, &Entry::milliseconds};
};

namespace {

constexpr std::uint64_t largest_entry = std::uint64_t{64} << 20;

// With a heading, so that a signature by the same key for another purpose cannot pass for one.
std::string signed_text(std::string_view body) { return std::string("fatwood entry 2\n").append(body); }

}  // namespace

std::string seal(const Entry& entry, const Keys& keys) {
  const std::string body = compress(encoded(entry));
  const std::string signer = keys.secret.empty() ? "" : public_half(keys.secret);
  Hasher variant;
  variant.add(signer).add(entry.head);
  for (const Part& list : entry.lists) variant.add(list.name);
  for (const Part& blob : entry.blobs) variant.add(blob.name);
  BinaryWriter writer;
  writer.digest(variant.finish()).text(signer).text(signer.empty() ? "" : sign(signed_text(body), keys.secret));
  return writer.text(body).bytes();
}

Entry unseal(std::string_view sealed, const Keys& keys) {
  BinaryReader reader(sealed);
  reader.digest();
  const std::string_view signer = reader.text();
  const std::string_view signature = reader.text();
  const std::string_view body = reader.text();
  if (!keys.trusted.empty() &&
      (std::ranges::count(keys.trusted, signer) == 0 || !is_signed(signed_text(body), signature, signer))) {
    throw Untrusted();
  }
  auto entry = decoded<Entry>(decompress(body, largest_entry));
  for (std::vector<Part>* parts : {&entry.blobs, &entry.lists}) {
    for (Part& part : *parts) {
      if (part.size > BlobId::largest) throw Error(ErrorKind::damaged, "a file is larger than 4 GiB");
      if (!part.is_inside()) part.file = BlobId::checked(part.file.sha256, part.file.size);
    }
  }
  return entry;
}

Digest variant_of(std::string_view sealed) { return BinaryReader(sealed).digest(); }

}  // namespace fatwood
