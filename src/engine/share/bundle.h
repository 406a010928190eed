#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/share/shared_build.h"
#include "remote/keys.h"

namespace fatwood {

// In every version.
inline constexpr std::string_view bundle_heading_start = "fatwood bundle ";

// A bundle is one file with any number of shared builds.

// Passes the bundle to `write` in pieces, and returns the names of the shared builds that could be packed.
std::vector<std::string> write_bundle(const Store& store, std::span<const SharedBuild> builds, const Keys& keys,
                                      const std::function<void(std::string_view)>& write);

// Puts the shared builds into the store and returns their names. Throws Error(damaged), before it has stored anything,
// if the bytes are not a whole bundle of a known version, or not signed as the keys demand.
std::vector<std::string> read_bundle(const Store& store, std::string_view bytes, const Keys& keys);

}  // namespace fatwood
