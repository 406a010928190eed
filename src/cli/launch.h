#pragma once

#include "base/process.h"

namespace fatwood::cli {

// `fatwood COMPILER ARGS`. Returns the exit status, unless this program has become the compiler.
[[nodiscard]] int launch_compiler(Arguments arguments);

}  // namespace fatwood::cli
