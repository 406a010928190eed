// Version 1, in the encoding of base/binary.h. packing.cpp describes parts and labels.
//
//   bundle = the line "fatwood bundle 1", item..., 0
//   item   = 1 for a part or 2 for a label, its SHA-256 in hex, its bytes
#include "build/sharing/bundle.h"

#include <map>
#include <set>

#include "build/sharing/packing.h"
#include "store/lease.h"

namespace fatwood {
namespace {

constexpr std::string_view heading = "fatwood bundle 1\n";
constexpr std::uint64_t end_mark = 0;
constexpr std::uint64_t part_mark = 1;
constexpr std::uint64_t label_mark = 2;

}  // namespace

std::vector<std::string> write_bundle(const Store& store, std::span<const Parcel> parcels,
                                      const std::function<void(std::string_view)>& write) {
  const Lease lease(store);
  std::set<std::string> written;
  const auto write_item = [&](std::uint64_t mark, const Reference& reference, std::string_view bytes) {
    if (!written.insert(reference.sha256).second) return;
    write(BinaryWriter().number(mark).text(reference.sha256).number(bytes.size()).bytes());
    write(bytes);
  };
  std::vector<std::string> names;
  write(heading);
  for (const Parcel& parcel : parcels) {
    const auto label =
        pack(store, parcel, [&](const Reference& part, std::string_view bytes) { write_item(part_mark, part, bytes); });
    if (!label) continue;
    write_item(label_mark, Reference::to(*label), *label);
    names.push_back(parcel.name);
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
  std::vector<Label> labels;
  BinaryReader reader(bytes.substr(heading.size()));
  for (std::uint64_t mark = reader.number(); mark != end_mark; mark = reader.number()) {
    const std::string_view sha256 = reader.text();
    const std::string_view item = reader.text();
    if (Reference::to(item).sha256 != sha256 || mark > label_mark) {
      throw Error(ErrorKind::damaged, "a part does not match its SHA-256");
    }
    if (mark == label_mark) labels.emplace_back(item);
    parts[sha256] = item;
  }
  if (!reader.at_end()) throw Error(ErrorKind::damaged, "something follows its end");

  const auto get = [&](const Reference& part) {
    if (!parts.contains(part.sha256)) throw Error(ErrorKind::damaged, "a part is missing");
    return std::string(parts.at(part.sha256));
  };
  const Lease lease(store);
  std::vector<std::string> names;
  for (Label& label : labels) {
    label.unpack_inputs(store, get);
    label.unpack_product(store, get);
    names.push_back(label.parcel().name);
  }
  return names;
}

}  // namespace fatwood
