#include "build/entries.h"

#include <algorithm>

#include "base/binary.h"
#include "base/text.h"
#include "preprocess/inputs.h"

namespace fatwood {
namespace {

constexpr std::size_t most_entries = 16;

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
  const std::string record = store.read_record(kind, key).value_or("");
  std::vector<Entry> entries;
  for (BinaryReader reader(record); !reader.at_end();) {
    entries.push_back({.outputs = read_digests(reader),
                       .warnings = std::string(reader.text()),
                       .inputs = read_digests(reader),
                       .tools = read_stamps(reader),
                       .exact = reader.digest(),
                       .mode = static_cast<Mode>(reader.number()),
                       .made_ns = static_cast<std::int64_t>(reader.number())});
  }
  return entries;
}

void add_entry(const Store& store, std::string_view kind, const Digest& key, const Entry& entry) {
  std::vector<Entry> entries = read_entries(store, kind, key);
  std::erase_if(entries, [&](const Entry& other) {
    return other.inputs == entry.inputs && other.tools == entry.tools && other.exact == entry.exact;
  });
  entries.insert(entries.begin(), entry);
  entries.resize(std::min(entries.size(), most_entries));
  BinaryWriter writer;
  for (const Entry& kept : entries) {
    write_digests(writer, kept.outputs);
    write_digests(writer.text(kept.warnings), kept.inputs);
    write_stamps(writer, kept.tools);
    writer.digest(kept.exact).number(static_cast<std::uint64_t>(kept.mode));
    writer.number(static_cast<std::uint64_t>(kept.made_ns));
  }
  store.put_record(kind, key, writer.bytes());
}

std::optional<std::string> Freshness::first_change(const Entry& entry) {
  for (const Stamp& stamp : entry.tools) {
    if (fresh_stamps_.contains({stamp.path, stamp.state})) continue;
    if (Stamp::of(stamp.path) != stamp) return stamp.path + " has changed";
    fresh_stamps_.emplace(stamp.path, stamp.state);
  }
  std::vector<Digest> lists = entry.inputs;
  std::erase_if(lists, [&](const Digest& list) { return fresh_lists_.contains(list); });
  if (lists.empty()) return std::nullopt;
  auto change = fatwood::first_change(lists, store_, files_);
  if (!change) fresh_lists_.insert(lists.begin(), lists.end());
  return change;
}

bool record_inputs(Entry& entry, const Store& store, const std::vector<fs::path>& files, std::int64_t since_ns) {
  InputList list;
  bool trusted = true;
  for (const fs::path& file : std::set(files.begin(), files.end())) {
    const auto identity = identify(file);
    if (!identity) {
      list.add_absent(file.native());
    } else if (file.extension() == ".so" || contains(file.filename().native(), ".so.")) {
      entry.tools.push_back(Stamp::of(file));
      trusted &= is_settled(*identity, since_ns);
    } else {
      trusted &= list.add_file_read_since(file, since_ns);
    }
  }
  entry.inputs.push_back(list.save(store));
  return trusted;
}

}  // namespace fatwood
