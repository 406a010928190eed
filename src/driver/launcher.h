#pragma once

#include <optional>
#include <string>

#include "base/process.h"
#include "engine/build.h"

namespace fatwood::launcher {

// What the compiler would have ended with.
struct Outcome {
  bool succeeded = false;
  std::string diagnostics;
};

// Does what a compiler's command would, on the fast path. If it cannot, it reports why and returns nothing, and the
// caller must run the command itself. The working directory must be absolute. Throws Error(interrupted).
[[nodiscard]] std::optional<Outcome> launch(const Command& command, const BuildOptions& options);

}  // namespace fatwood::launcher
