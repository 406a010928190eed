#pragma once

#include <string>

#include "base/path.h"
#include "driver/kernel_repo/package.h"
#include "frontend/kernel_repo/manifest.h"

namespace fatwood::kernels {

// Both write a package and return its folder. They throw Error(system).

// To build/<variant> in the repo, where it takes the place of an older one in one step.
[[nodiscard]] fs::path publish_variant(const Package& package, const fs::path& repo, const std::string& variant,
                                       const Warn& warn);

// To a folder that is named after the content, so that a process which has loaded it never sees it change.
[[nodiscard]] fs::path publish_private_copy(const Package& package, const fs::path& parent);

}  // namespace fatwood::kernels
