#pragma once

#include <cstdint>

#include "store/upkeep.h"

namespace fatwood {

// prune, with what a build knows of the records.
Pruning trim_store(const Store& store, std::uint64_t limit, std::uint64_t target);

// For the end of a build. Nearly always it has nothing to do, and finds that out from two files.
void keep_within_limit(const Store& store, std::uint64_t limit);

// If the error says that the store's disk is full, empties half of the store and returns true.
[[nodiscard]] bool make_room_after(const Error& error, const Store& store);

}  // namespace fatwood
