#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/share/shared_build.h"
#include "remote/entry.h"

// Between a store and the entries that travel.
namespace fatwood {

// So many requests go to a remote at a time.
inline constexpr std::size_t most_transfers = 16;

// Calls `work` for each index below `count`, with that many at a time.
void side_by_side(std::size_t count, const std::function<void(std::size_t, const Cancellation&)>& work,
                  const Cancellation& cancellation);

// A result in a store that is to become an entry.
struct Cargo {
  std::string topic;
  std::string head;
  std::vector<Digest> blobs;
  std::vector<Digest> lists;
  double seconds = 0;
  bool is_product = false;
};

struct Packed {
  Entry entry;
  std::vector<std::pair<BlobId, std::string>> files;
};

// Nothing if a part has been pruned.
[[nodiscard]] std::optional<Packed> pack(const Store& store, const Cargo& cargo);

// Must check the SHA-256, and throw if it does not have the file.
using GetFile = std::function<std::string(const BlobId&, const Cancellation&)>;

// These fetch only what the store lacks, and throw Error(damaged).
void unpack_lists(const Entry& entry, const Store& store, const GetFile& get, const Cancellation& cancellation);
void unpack_blobs(const Entry& entry, const Store& store, const GetFile& get, const Cancellation& cancellation);

[[nodiscard]] std::vector<Digest> names_of(std::span<const Part> parts);

[[nodiscard]] std::string topic_of_product(const Digest& key);
[[nodiscard]] Cargo cargo_of(const SharedBuild& shared);
// Throws Error(damaged).
[[nodiscard]] SharedBuild shared_build_in(const Entry& entry);

}  // namespace fatwood
