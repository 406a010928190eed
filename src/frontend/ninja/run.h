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

// Builds the libraries under one scheduler, and puts each where its file says. The first failure stops the others, and
// is thrown as build throws it.
void build_libraries(const std::vector<Library>& libraries, const BuildOptions& options);

}  // namespace fatwood::frontend::ninja
