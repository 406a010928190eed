#include "engine/share/version1.h"

#include <algorithm>

#include "deps/input_list.h"

namespace fatwood {
namespace {

constexpr std::string_view manifest_heading = "fatwood parcel 1";

InputList decode_list(std::string_view bytes) {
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
    if (!has_input_list(store, key)) key = decode_list(get(inputs_[index])).save(store);
  }
}

void BuildManifest::unpack_product(const Store& store, const GetPart& get) const {
  if (!store.has_blob(build_.product) && store.put_blob(get(product_), true) != build_.product) {
    throw Error(ErrorKind::damaged, "a product is not the one that its manifest describes");
  }
}

}  // namespace fatwood
