#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "store/store.h"

namespace fatwood {

// What one tier of the cache has done for the builds of a store.
struct Usage {
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
  std::uint64_t bytes_served = 0;
  std::uint64_t bytes_sent = 0;
  double seconds_saved = 0;  // that the tools took to make what was hit

  Usage& operator+=(const Usage& more);
};

inline constexpr const char* store_tier = "store";

// By `store_tier`, or a remote's address.
using Usages = std::map<std::string, Usage>;

// Does nothing if the store cannot be written.
void add_usage(const Store& store, const Usages& usages);
[[nodiscard]] Usages read_usage(const Store& store);

}  // namespace fatwood
