#include "build/entries.h"

#include <algorithm>

#include "base/binary.h"

namespace fatwood {
namespace {

constexpr std::size_t most_entries = 16;

// With the version of the encoding, so that releases which share a store do not read each other's entries.
Digest record_key(const Digest& key) { return Hasher().add(std::uint64_t{2}).add(key).finish(); }

void write_digests(BinaryWriter& writer, const std::vector<Digest>& digests) {
  writer.number(digests.size());
  for (const Digest& digest : digests) writer.digest(digest);
}

std::vector<Digest> read_digests(BinaryReader& reader) {
  std::vector<Digest> digests(reader.count());
  for (Digest& digest : digests) digest = reader.digest();
  return digests;
}

}  // namespace

std::vector<Entry> read_entries(const Store& store, std::string_view kind, const Digest& key) {
  const std::string record = store.read_record(kind, record_key(key)).value_or("");
  std::vector<Entry> entries;
  for (BinaryReader reader(record); !reader.at_end();) {
    entries.push_back({.outputs = read_digests(reader),
                       .warnings = std::string(reader.text()),
                       .inputs = read_inputs(reader),
                       .exact = reader.digest(),
                       .mode = static_cast<Mode>(reader.number()),
                       .made_ns = static_cast<std::int64_t>(reader.number())});
    entries.back().side_outputs.resize(reader.count());
    for (SideOutput& output : entries.back().side_outputs) output = {std::string(reader.text()), reader.digest()};
  }
  return entries;
}

void add_entry(const Store& store, std::string_view kind, const Digest& key, const Entry& entry) {
  if (!entry.inputs.doubt.empty()) return;
  std::vector<Entry> entries = read_entries(store, kind, key);
  std::erase_if(entries,
                [&](const Entry& other) { return other.inputs == entry.inputs && other.exact == entry.exact; });
  entries.insert(entries.begin(), entry);
  entries.resize(std::min(entries.size(), most_entries));
  BinaryWriter writer;
  for (const Entry& kept : entries) {
    write_digests(writer, kept.outputs);
    write_inputs(writer.text(kept.warnings), kept.inputs);
    writer.digest(kept.exact).number(static_cast<std::uint64_t>(kept.mode));
    writer.number(static_cast<std::uint64_t>(kept.made_ns)).number(kept.side_outputs.size());
    for (const SideOutput& output : kept.side_outputs) writer.text(output.path).digest(output.blob);
  }
  store.put_record(kind, record_key(key), writer.bytes());
}

}  // namespace fatwood
