#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.h"

namespace fatwood {

// All of these are safe while others use the store.

struct Amount {
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;  // on the disk, so in whole blocks
};

// By "blobs" and by kind of record.
[[nodiscard]] std::map<std::string, Amount> measure(const Store& store);

// Whether the store may have outgrown the limit, or has not been pruned for a day. It lists no folder.
[[nodiscard]] bool needs_pruning(const Store& store, std::uint64_t limit);

struct Pruning {
  Amount removed;
  Amount left;
};

// Removes what killed processes left behind and, if the store is larger than `limit`, the files that were used longest
// ago until it is down to `target`. It spares what a lease covers, and the records of one kind.
Pruning prune(const Store& store, std::uint64_t limit, std::uint64_t target, std::string_view spared_kind = {});

struct Inspection {
  std::uint64_t files = 0;
  std::vector<fs::path> damaged;
};

// Reads every file, and removes the damaged ones if it may.
Inspection inspect(const Store& store);

// Reads "500M", "1.5G" or "2GiB"; the units are powers of 1024. Throws Error(bad_value), naming `origin`.
[[nodiscard]] std::uint64_t parse_size(std::string_view text, std::string_view origin);
[[nodiscard]] std::string format_size(std::uint64_t bytes);

}  // namespace fatwood
