// Version 1, in the encoding of base/binary.h. packing.cpp describes parts and manifests.
//
//   bundle = the line "fatwood bundle 1", item..., 0
//   item   = 1 for a part or 2 for a manifest, its SHA-256 in hex, its bytes
#include "engine/share/bundle.h"

#include <map>
#include <set>

#include "engine/share/packing.h"
#include "store/lease.h"

namespace fatwood {
namespace {

constexpr std::string_view heading = "fatwood bundle 1\n";
constexpr std::uint64_t end_mark = 0;
constexpr std::uint64_t part_mark = 1;
constexpr std::uint64_t manifest_mark = 2;

}  // namespace

std::vector<std::string> write_bundle(const Store& store, std::span<const SharedBuild> builds,
                                      const std::function<void(std::string_view)>& write) {
  const Lease lease(store);
  std::set<std::string> written;
  const auto write_item = [&](std::uint64_t mark, const BlobId& id, std::string_view bytes) {
    if (!written.insert(id.sha256).second) return;
    write(BinaryWriter().number(mark).text(id.sha256).number(bytes.size()).bytes());
    write(bytes);
  };
  std::vector<std::string> names;
  write(heading);
  for (const SharedBuild& shared : builds) {
    const auto manifest =
        pack(store, shared, [&](const BlobId& part, std::string_view bytes) { write_item(part_mark, part, bytes); });
    if (!manifest) continue;
    write_item(manifest_mark, BlobId::to(*manifest), *manifest);
    names.push_back(shared.name);
  }
  write(BinaryWriter().number(end_mark).bytes());
  return names;
}

std::vector<std::string> read_bundle(const Store& store, std::string_view bytes) {
  if (!bytes.starts_with(heading)) {
    throw Error(ErrorKind::damaged, bytes.starts_with(bundle_heading_start)
                                        ? "it comes from a later fatwood, or was changed as though it were text"
                                        : "it does not start as a bundle does; if it is compressed, unpack it first");
  }
  std::map<std::string_view, std::string_view> parts;
  std::vector<BuildManifest> manifests;
  BinaryReader reader(bytes.substr(heading.size()));
  for (std::uint64_t mark = reader.number(); mark != end_mark; mark = reader.number()) {
    const std::string_view sha256 = reader.text();
    const std::string_view item = reader.text();
    if (BlobId::to(item).sha256 != sha256 || mark > manifest_mark) {
      throw Error(ErrorKind::damaged, "a part does not match its SHA-256");
    }
    if (mark == manifest_mark) manifests.emplace_back(item);
    parts[sha256] = item;
  }
  if (!reader.at_end()) throw Error(ErrorKind::damaged, "something follows its end");

  const auto get = [&](const BlobId& part) {
    if (!parts.contains(part.sha256)) throw Error(ErrorKind::damaged, "a part is missing");
    return std::string(parts.at(part.sha256));
  };
  const Lease lease(store);
  std::vector<std::string> names;
  for (BuildManifest& manifest : manifests) {
    manifest.unpack_inputs(store, get);
    manifest.unpack_product(store, get);
    names.push_back(manifest.shared().name);
  }
  return names;
}

}  // namespace fatwood
