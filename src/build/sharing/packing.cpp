// Version 1, in the encoding of base/binary.h:
//
//   label     = "fatwood parcel 1", parcel (see parcel.cpp), reference to the product, a reference for each input list
//   reference = SHA-256 in hex, size
//   list      = count, (path, digest)..., count, absent path...
//   path      = how many bytes it shares with the path before, the rest
#include "build/sharing/packing.h"

#include <algorithm>

#include "deps/input_list.h"

namespace fatwood {
namespace {

constexpr std::string_view label_heading = "fatwood parcel 1";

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

Reference read_reference(BinaryReader& reader) {
  const std::string_view sha256 = reader.text();
  return Reference::checked(sha256, reader.number());
}

}  // namespace

std::optional<std::string> pack(const Store& store, const Parcel& parcel, const PutPart& put) {
  const auto product = store.read_blob(parcel.product);
  if (!product) return std::nullopt;
  std::vector<std::string> lists;
  for (const Digest& key : parcel.inputs) {
    const auto listed = read_input_list(store, key);
    if (!listed) return std::nullopt;
    lists.push_back(encode(*listed));
  }

  BinaryWriter label;
  write_parcel(label.text(label_heading), parcel);
  const auto add_part = [&](std::string_view bytes) {
    const Reference reference = Reference::to(bytes);
    put(reference, bytes);
    label.text(reference.sha256).number(reference.size);
  };
  add_part(product->text());
  std::ranges::for_each(lists, add_part);
  return label.bytes();
}

Label::Label(std::string_view bytes) {
  BinaryReader reader(bytes);
  if (reader.text() != label_heading) throw Error(ErrorKind::damaged, "a parcel is of an unknown version");
  parcel_ = read_parcel(reader);
  parcel_.imported = true;
  product_ = read_reference(reader);
  while (inputs_.size() < parcel_.inputs.size()) inputs_.push_back(read_reference(reader));
}

void Label::unpack_inputs(const Store& store, const GetPart& get) {
  for (std::size_t index = 0; index < inputs_.size(); ++index) {
    Digest& key = parcel_.inputs[index];
    if (!read_input_list(store, key)) key = decode(get(inputs_[index])).save(store);
  }
}

void Label::unpack_product(const Store& store, const GetPart& get) const {
  if (!store.has_blob(parcel_.product) && store.put_blob(get(product_), true) != parcel_.product) {
    throw Error(ErrorKind::damaged, "a product is not the one that its label describes");
  }
  store_parcel(store, parcel_);
}

}  // namespace fatwood
