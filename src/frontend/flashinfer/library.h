#pragma once

#include <vector>

#include "frontend/flashinfer/ninja_file.h"
#include "plan/request.h"

namespace fatwood::ninja {

// A shared library that a ninja file builds.
struct Library {
  Request request;
  fs::path output;
  std::vector<fs::path> objects;  // where ninja would put them
};

// What a file's edges mean, if each either compiles one source or links such objects into a library that is to be
// built. Throws OutsideSubset.
[[nodiscard]] std::vector<Library> libraries_of(const ManifestFile& file, const fs::path& working_directory,
                                                const Environment& environment);

}  // namespace fatwood::ninja
