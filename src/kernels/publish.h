#pragma once

#include <filesystem>
#include <string>

#include "kernels/manifest.h"
#include "kernels/package.h"

namespace fatwood::kernels {

// Both write a package and return its folder. They throw Error(system).

// To build/<variant> in the repo, where it takes the place of an older one in one step.
[[nodiscard]] std::filesystem::path publish_variant(const Package& package, const std::filesystem::path& repo,
                                                    const std::string& variant, const Warn& warn);

// To a folder that is named after the content, so that a process which has loaded it never sees it change.
[[nodiscard]] std::filesystem::path publish_private_copy(const Package& package, const std::filesystem::path& parent);

}  // namespace fatwood::kernels
