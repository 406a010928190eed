// A record of the kind "parcel" is a series of shared builds, each followed by 1 if it was imported and otherwise 0.
// Bundles and remotes hold the same encoding of a shared build, so it can change only with their version.
#include "engine/share/shared_build.h"

#include <algorithm>

namespace fatwood {
namespace {

constexpr std::size_t most_builds = 16;
constexpr std::string_view later_version_records = "later-version";

void write_tools(BinaryWriter& writer, const Fingerprints& tools) {
  writer.number(tools.size());
  for (const Fingerprint& tool : tools) writer.text(tool.name()).digest(tool.state).digest(tool.state);
}

// Of the two digests the second counts, unless it is zero.
Fingerprints read_tools(BinaryReader& reader) {
  Fingerprints tools(reader.count());
  for (Fingerprint& tool : tools) {
    const std::string_view name = reader.text();
    tool = Fingerprint::named(name, reader.digest());
    if (const Digest content = reader.digest(); content != Digest()) tool.state = content;
  }
  return tools;
}

std::string encode(const SharedBuild& shared) {
  BinaryWriter writer;
  write_shared_build(writer, shared);
  return writer.number(std::uint64_t{shared.imported}).bytes();
}

}  // namespace

std::vector<Digest> SharedBuild::outputs() const {
  std::vector<Digest> all = more_objects;
  all.insert(all.begin(), product);
  return all;
}

void write_shared_build(BinaryWriter& writer, const SharedBuild& shared) {
  writer.text(shared.name).digest(shared.key).digest(shared.installation).texts(shared.roots);
  write_tools(writer, shared.compilers);
  write_tools(writer, shared.tools);
  writer.number(shared.inputs.size());
  for (const Digest& list : shared.inputs) writer.digest(list);
  writer.digest(shared.product).text(shared.warnings);
}

SharedBuild read_shared_build(BinaryReader& reader) {
  SharedBuild shared{.name = std::string(reader.text()),
                     .key = reader.digest(),
                     .installation = reader.digest(),
                     .roots = reader.texts(),
                     .compilers = read_tools(reader),
                     .tools = read_tools(reader),
                     .inputs = std::vector<Digest>(reader.count())};
  for (Digest& list : shared.inputs) list = reader.digest();
  shared.product = reader.digest();
  shared.warnings = reader.text();
  return shared;
}

std::vector<SharedBuild> stored_shared_builds(const Store& store, const Digest& key) {
  const std::string record = store.read_record(shared_build_records, key).value_or("");
  std::vector<SharedBuild> builds;
  for (BinaryReader reader(record); !reader.at_end();) {
    builds.push_back(read_shared_build(reader));
    builds.back().imported = reader.number() != 0;
  }
  return builds;
}

bool store_shared_build(const Store& store, const SharedBuild& shared) {
  const std::string added = encode(shared);
  std::string record = added;
  std::size_t count = 1;
  for (const SharedBuild& other : stored_shared_builds(store, shared.key)) {
    const std::string bytes = encode(other);
    if (bytes == added) return false;
    if (++count <= most_builds) record += bytes;
  }
  store.put_record(shared_build_records, shared.key, record);
  return true;
}

void mark_later_version(const Store& store, const Digest& key) { store.put_record(later_version_records, key, ""); }

bool is_later_version(const Store& store, const Digest& key) {
  return store.read_record(later_version_records, key).has_value();
}

Amount remove_shared_builds_without_products(const Store& store) {
  const auto has_product = [&](const SharedBuild& shared) {
    return identify(store.blob_path(shared.product)).has_value();
  };
  Amount removed;
  std::error_code ignored;
  for (const Digest& key : store.record_keys(shared_build_records)) {
    const fs::path path = store.record_path(shared_build_records, key);
    const auto identity = identify(path);
    if (!identity || std::ranges::any_of(stored_shared_builds(store, key), has_product)) continue;
    if (!fs::remove(path, ignored)) continue;
    ++removed.files;
    removed.bytes += Store::blocks_for(identity->size) * Store::block_size;
  }
  return removed;
}

}  // namespace fatwood
