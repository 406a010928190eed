#pragma once

#include <string>
#include <string_view>

#include "engine/options.h"

namespace fatwood {

struct ShowOptions {
  std::string kernel;  // a part of the names of those to show; empty for all
  bool ptx = false;
  bool sass = false;
};

// A table of the kernels of a name's last build that succeeded, with what they use and what has changed since the build
// before, and then their code. Runs ptxas. Throws Error(bad_value) if there is no such kernel.
[[nodiscard]] std::string show_kernels(std::string_view name, const ShowOptions& show, const BuildOptions& options);

}  // namespace fatwood
