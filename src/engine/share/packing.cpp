#include "engine/share/packing.h"

#include <algorithm>
#include <cmath>

#include "base/compression.h"
#include "deps/input_list.h"
#include "schedule/task_pool.h"

namespace fatwood {
namespace {

// A small part goes in the entry, which spares a request. Long lists are of headers that many results share.
constexpr std::size_t largest_blob_inside = std::size_t{256} * 1024;
constexpr std::size_t largest_list_inside = std::size_t{16} * 1024;
constexpr std::size_t most_bytes_inside = std::size_t{4} << 20;

void unpack(std::span<const Part> parts, const Store& store, const std::function<bool(const Digest&)>& has,
            const std::function<Digest(std::string_view)>& put, const GetFile& get, const Cancellation& cancellation) {
  const auto keep = [&](const Part& part, std::string_view bytes) {
    if (put(bytes) != part.name) throw Error(ErrorKind::damaged, "a part is not the one that its entry describes");
  };
  std::vector<const Part*> outside;
  for (const Part& part : parts) {
    if (has(part.name)) continue;
    part.is_inside() ? keep(part, part.bytes) : outside.push_back(&part);
  }
  const auto fetch = [&](std::size_t index, const Cancellation& own) {
    const Part& part = *outside[index];
    const FileLock lock = store.lock(part.name, own);
    if (!has(part.name)) keep(part, decompress(get(part.file, own), part.size));
  };
  side_by_side(outside.size(), fetch, cancellation);
}

}  // namespace

void side_by_side(std::size_t count, const std::function<void(std::size_t, const Cancellation&)>& work,
                  const Cancellation& cancellation) {
  if (count == 1) return work(0, cancellation);
  std::vector<Task> tasks;
  tasks.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    tasks.push_back({[&work, index](const Cancellation& own) { work(index, own); }});
  }
  if (count > 0) TaskPool(most_transfers).run(tasks, cancellation);
}

std::optional<Packed> pack(const Store& store, const Cargo& cargo) {
  Packed packed{{.topic = cargo.topic,
                 .head = cargo.head,
                 .milliseconds = static_cast<std::uint64_t>(std::ceil(1000 * cargo.seconds))}};
  std::size_t room = most_bytes_inside;
  const auto part_of = [&](const Digest& name, std::string_view bytes, std::size_t largest_inside) {
    Part part{name, bytes.size()};
    if (bytes.size() <= std::min(largest_inside, room)) {
      part.bytes = bytes;
      room -= bytes.size();
    } else {
      std::string file = compress(bytes);
      part.file = BlobId::to(file);
      packed.files.emplace_back(part.file, std::move(file));
    }
    return part;
  };
  for (const Digest& name : cargo.blobs) {
    const auto blob = store.read_blob(name);
    if (!blob || blob->text().size() > BlobId::largest) return std::nullopt;
    packed.entry.blobs.push_back(part_of(name, blob->text(), largest_blob_inside));
  }
  for (const Digest& name : cargo.lists) {
    const auto list = export_input_list(store, name);
    if (!list) return std::nullopt;
    packed.entry.lists.push_back(part_of(digest_of(*list), *list, largest_list_inside));
  }
  return packed;
}

void unpack_lists(const Entry& entry, const Store& store, const GetFile& get, const Cancellation& cancellation) {
  unpack(
      entry.lists, store, [&](const Digest& name) { return has_input_list(store, name); },
      [&](std::string_view bytes) { return import_input_list(store, bytes); }, get, cancellation);
}

void unpack_blobs(const Entry& entry, const Store& store, const GetFile& get, const Cancellation& cancellation) {
  unpack(
      entry.blobs, store, [&](const Digest& name) { return store.has_blob(name); },
      [&](std::string_view bytes) { return store.put_blob(bytes, true); }, get, cancellation);
}

std::vector<Digest> names_of(std::span<const Part> parts) {
  std::vector<Digest> names;
  std::ranges::transform(parts, std::back_inserter(names), &Part::name);
  return names;
}

// The number is the format's version. Releases that differ in it do not see each other's entries.
std::string topic_of_product(const Digest& key) { return "fatwood 2 product " + key.hex(); }

Cargo cargo_of(const SharedBuild& shared) {
  BinaryWriter head;
  write_shared_build(head, shared);
  return {topic_of_product(shared.key), head.bytes(), shared.outputs(), shared.inputs, shared.seconds, true};
}

SharedBuild shared_build_in(const Entry& entry) {
  BinaryReader reader(entry.head);
  SharedBuild shared = read_shared_build(reader);
  const std::vector<Digest> outputs = names_of(entry.blobs);
  if (outputs.empty() || outputs[0] != shared.product) throw Error(ErrorKind::damaged, "a build lacks its product");
  shared.more_objects.assign(outputs.begin() + 1, outputs.end());
  shared.inputs = names_of(entry.lists);
  shared.seconds = static_cast<double>(entry.milliseconds) / 1000;
  shared.imported = true;
  return shared;
}

}  // namespace fatwood
