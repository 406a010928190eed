#pragma once

#include <vector>

#include "engine/build.h"

namespace fatwood::ninja {

// Builds the file's libraries, puts each where the file says, and returns the files that are left for ninja itself.
// Throws what build throws.
[[nodiscard]] std::vector<fs::path> run(const fs::path& file, const fs::path& working_directory,
                                        const Environment& environment, const BuildOptions& options);

}  // namespace fatwood::ninja
