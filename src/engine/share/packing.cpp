// Version 1, in the encoding of base/binary.h:
//
//   manifest     = "fatwood parcel 1", shared build (see shared_build.cpp), reference to the product, a reference for
//   each input list reference = SHA-256 in hex, size list      = count, (path, digest)..., count, absent path... path
//   = how many bytes it shares with the path before, the rest
#include "engine/share/packing.h"

#include <algorithm>

#include "deps/input_list.h"

namespace fatwood {
namespace {

constexpr std::string_view manifest_heading = "fatwood parcel 1";

std::string encode(const ListedInputs& listed) {
  BinaryWriter writer;
  std::string_view last;
  const auto write_path = [&](std::string_view path) {
    const std::size_t shared = std::ranges::mismatch(path, last).in1 - path.begin();
    writer.number(shared).text(path.substr(shared));
    last = path;
  };
  writer.number(listed.files.size());
  for (const ListedInputs::File& file : listed.files) {
    write_path(file.path);
    writer.digest(file.content);
  }
  writer.number(listed.absent.size());
  std::ranges::for_each(listed.absent, write_path);
  return writer.bytes();
}

InputList decode(std::string_view bytes) {
  constexpr std::size_t longest_path = 4096;
  BinaryReader reader(bytes);
  std::string path;
  const auto read_path = [&] {
    path.resize(std::min<std::uint64_t>(reader.number(), path.size()));
    path += reader.text();
    if (path.size() > longest_path || !fs::path(path).is_absolute())
      throw Error(ErrorKind::damaged, "a path is malformed");
  };
  InputList list;
  for (std::size_t left = reader.count(); left > 0; --left) {
    read_path();
    list.add_file(path, reader.digest(), std::nullopt);
  }
  for (std::size_t left = reader.count(); left > 0; --left) {
    read_path();
    const std::size_t slash = path.rfind('/', path.size() - 2);  // one at the end belongs to the name
    list.add_absent(path.substr(0, slash), path.substr(slash + 1), std::nullopt);
  }
  return list;
}

BlobId read_blob_id(BinaryReader& reader) {
  const std::string_view sha256 = reader.text();
  return BlobId::checked(sha256, reader.number());
}

}  // namespace

std::optional<std::string> pack(const Store& store, const SharedBuild& shared, const PutPart& put) {
  const auto product = store.read_blob(shared.product);
  if (!product) return std::nullopt;
  std::vector<std::string> lists;
  for (const Digest& key : shared.inputs) {
    const auto listed = read_input_list(store, key);
    if (!listed) return std::nullopt;
    lists.push_back(encode(*listed));
  }

  BinaryWriter manifest;
  write_shared_build(manifest.text(manifest_heading), shared);
  const auto add_part = [&](std::string_view bytes) {
    const BlobId id = BlobId::to(bytes);
    put(id, bytes);
    manifest.text(id.sha256).number(id.size);
  };
  add_part(product->text());
  std::ranges::for_each(lists, add_part);
  return manifest.bytes();
}

BuildManifest::BuildManifest(std::string_view bytes) {
  BinaryReader reader(bytes);
  if (reader.text() != manifest_heading) throw Error(ErrorKind::damaged, "a build is of an unknown version");
  build_ = read_shared_build(reader);
  build_.imported = true;
  product_ = read_blob_id(reader);
  while (inputs_.size() < build_.inputs.size()) inputs_.push_back(read_blob_id(reader));
}

void BuildManifest::unpack_inputs(const Store& store, const GetPart& get) {
  for (std::size_t index = 0; index < inputs_.size(); ++index) {
    Digest& key = build_.inputs[index];
    if (!read_input_list(store, key)) key = decode(get(inputs_[index])).save(store);
  }
}

void BuildManifest::unpack_product(const Store& store, const GetPart& get) const {
  if (!store.has_blob(build_.product) && store.put_blob(get(product_), true) != build_.product) {
    throw Error(ErrorKind::damaged, "a product is not the one that its manifest describes");
  }
  store_shared_build(store, build_);
}

}  // namespace fatwood
