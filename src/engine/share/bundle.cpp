// docs/formats.md describes both versions.
#include "engine/share/bundle.h"

#include <map>
#include <set>

#include "engine/share/packing.h"
#include "engine/share/version1.h"
#include "store/lease.h"

namespace fatwood {
namespace {

constexpr std::string_view first_heading = "fatwood bundle 1\n";
constexpr std::string_view heading = "fatwood bundle 2\n";
constexpr std::uint64_t end_mark = 0;
constexpr std::uint64_t file_mark = 1;
constexpr std::uint64_t build_mark = 2;

struct BundleItems {
  std::map<std::string_view, std::string_view> files;
  std::vector<std::string_view> builds;

  explicit BundleItems(std::string_view bytes) {
    BinaryReader reader(bytes);
    for (std::uint64_t mark = reader.number(); mark != end_mark; mark = reader.number()) {
      const std::string_view sha256 = reader.text();
      const std::string_view item = reader.text();
      if (BlobId::to(item).sha256 != sha256 || mark > build_mark) {
        throw Error(ErrorKind::damaged, "a part does not match its SHA-256");
      }
      if (mark == build_mark) builds.push_back(item);
      files[sha256] = item;
    }
    if (!reader.at_end()) throw Error(ErrorKind::damaged, "something follows its end");
  }

  [[nodiscard]] std::string get(const BlobId& file) const {
    if (!files.contains(file.sha256)) throw Error(ErrorKind::damaged, "a part is missing");
    return std::string(files.at(file.sha256));
  }
};

std::vector<std::string> import_manifests(const Store& store, const BundleItems& items) {
  std::vector<BuildManifest> manifests(items.builds.begin(), items.builds.end());
  const GetPart get = [&](const BlobId& part) { return items.get(part); };
  const Lease lease(store);
  std::vector<std::string> names;
  for (BuildManifest& manifest : manifests) {
    manifest.unpack_inputs(store, get);
    manifest.unpack_product(store, get);
    store_shared_build(store, manifest.shared());
    names.push_back(manifest.shared().name);
  }
  return names;
}

std::vector<std::string> import_entries(const Store& store, const BundleItems& items, const Keys& keys) {
  std::vector<Entry> entries;
  entries.reserve(items.builds.size());
  for (const std::string_view sealed : items.builds) entries.push_back(unseal(sealed, keys));
  const GetFile get = [&](const BlobId& file, const Cancellation&) { return items.get(file); };
  const Lease lease(store);
  std::vector<std::string> names;
  for (const Entry& entry : entries) {
    const SharedBuild shared = shared_build_in(entry);
    if (entry.topic != topic_of_product(shared.key)) throw Error(ErrorKind::damaged, "an entry is no finished build");
    unpack_lists(entry, store, get, Cancellation());
    unpack_blobs(entry, store, get, Cancellation());
    store_shared_build(store, shared);
    names.push_back(shared.name);
  }
  return names;
}

}  // namespace

std::vector<std::string> write_bundle(const Store& store, std::span<const SharedBuild> builds, const Keys& keys,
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
    const auto packed = pack(store, cargo_of(shared));
    if (!packed) continue;
    for (const auto& [id, bytes] : packed->files) write_item(file_mark, id, bytes);
    const std::string sealed = seal(packed->entry, keys);
    write_item(build_mark, BlobId::to(sealed), sealed);
    names.push_back(shared.name);
  }
  write(BinaryWriter().number(end_mark).bytes());
  return names;
}

std::vector<std::string> read_bundle(const Store& store, std::string_view bytes, const Keys& keys) {
  if (bytes.starts_with(heading)) return import_entries(store, BundleItems(bytes.substr(heading.size())), keys);
  if (!bytes.starts_with(first_heading)) {
    throw Error(ErrorKind::damaged,
                bytes.starts_with(bundle_heading_start)
                    ? "it comes from a later fatwood, or was changed as though it were text"
                    : "it does not start as a bundle does; if it is in an archive, unpack it first");
  }
  if (!keys.trusted.empty()) throw Untrusted();
  return import_manifests(store, BundleItems(bytes.substr(first_heading.size())));
}

}  // namespace fatwood
