#pragma once

#include <string>
#include <vector>

#include "frontend/flashinfer/library.h"

namespace fatwood::ninja {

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

}  // namespace fatwood::ninja
