#pragma once

#include <string>
#include <vector>

#include "build/build.h"
#include "frontend/ninja/library.h"

namespace fatwood::frontend::ninja {

struct Leftover {
  fs::path file;
  std::string reason;
};

// Who builds what of a ninja file.
struct Division {
  std::vector<Library> libraries;
  // The file itself, or those of its subninjas that are outside the subset and have nothing to do with the others.
  std::vector<Leftover> for_ninja;
};

// Starts no process and writes nothing. Both paths must be absolute.
[[nodiscard]] Division divide_work(const fs::path& file, const fs::path& working_directory,
                                   const Environment& environment);

// Builds the file's libraries, puts each where the file says, and returns the files that are left for ninja itself.
// Throws what build throws.
[[nodiscard]] std::vector<fs::path> run(const fs::path& file, const fs::path& working_directory,
                                        const Environment& environment, const BuildOptions& options);

}  // namespace fatwood::frontend::ninja
