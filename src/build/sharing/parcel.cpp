// A record of the kind "parcel" is a series of parcels, each followed by 1 if it was imported and otherwise 0. Bundles
// and remotes hold the same encoding of a parcel, so it can change only with their version.
#include "build/sharing/parcel.h"

#include <algorithm>

namespace fatwood {
namespace {

constexpr std::size_t most_parcels = 16;

void write_tools(BinaryWriter& writer, const Stamps& tools) {
  writer.number(tools.size());
  for (const Stamp& tool : tools) writer.text(tool.name()).digest(tool.state).digest(tool.state);
}

// Of the two digests the second counts, unless it is zero.
Stamps read_tools(BinaryReader& reader) {
  Stamps tools(reader.count());
  for (Stamp& tool : tools) {
    const std::string_view name = reader.text();
    tool = Stamp::named(name, reader.digest());
    if (const Digest content = reader.digest(); content != Digest()) tool.state = content;
  }
  return tools;
}

std::string encode(const Parcel& parcel) {
  BinaryWriter writer;
  write_parcel(writer, parcel);
  return writer.number(std::uint64_t{parcel.imported}).bytes();
}

}  // namespace

void write_parcel(BinaryWriter& writer, const Parcel& parcel) {
  writer.text(parcel.name).digest(parcel.key).digest(parcel.installation).texts(parcel.roots);
  write_tools(writer, parcel.compilers);
  write_tools(writer, parcel.tools);
  writer.number(parcel.inputs.size());
  for (const Digest& list : parcel.inputs) writer.digest(list);
  writer.digest(parcel.product).text(parcel.warnings);
}

Parcel read_parcel(BinaryReader& reader) {
  Parcel parcel{.name = std::string(reader.text()),
                .key = reader.digest(),
                .installation = reader.digest(),
                .roots = reader.texts(),
                .compilers = read_tools(reader),
                .tools = read_tools(reader),
                .inputs = std::vector<Digest>(reader.count())};
  for (Digest& list : parcel.inputs) list = reader.digest();
  parcel.product = reader.digest();
  parcel.warnings = reader.text();
  return parcel;
}

std::vector<Parcel> stored_parcels(const Store& store, const Digest& key) {
  const std::string record = store.read_record(parcel_records, key).value_or("");
  std::vector<Parcel> parcels;
  for (BinaryReader reader(record); !reader.at_end();) {
    parcels.push_back(read_parcel(reader));
    parcels.back().imported = reader.number() != 0;
  }
  return parcels;
}

bool store_parcel(const Store& store, const Parcel& parcel) {
  const std::string added = encode(parcel);
  std::string record = added;
  std::size_t count = 1;
  for (const Parcel& other : stored_parcels(store, parcel.key)) {
    const std::string bytes = encode(other);
    if (bytes == added) return false;
    if (++count <= most_parcels) record += bytes;
  }
  store.put_record(parcel_records, parcel.key, record);
  return true;
}

Amount remove_parcels_without_products(const Store& store) {
  const auto has_product = [&](const Parcel& parcel) { return identify(store.blob_path(parcel.product)).has_value(); };
  Amount removed;
  std::error_code ignored;
  for (const Digest& key : store.record_keys(parcel_records)) {
    const fs::path path = store.record_path(parcel_records, key);
    const auto identity = identify(path);
    if (!identity || std::ranges::any_of(stored_parcels(store, key), has_product)) continue;
    if (!fs::remove(path, ignored)) continue;
    ++removed.files;
    removed.bytes += Store::blocks_for(identity->size) * Store::block_size;
  }
  return removed;
}

}  // namespace fatwood
