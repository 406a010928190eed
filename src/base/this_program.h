#pragma once

#include <filesystem>

#include "base/process.h"

// For the `fatwood` program alone. The engine must not do this to a process that it lives in.
namespace fatwood {

[[nodiscard]] std::filesystem::path this_program();

// Becomes another program, which keeps this one's streams, signals and environment. The first argument is its path.
// Throws Error if it cannot start.
[[noreturn]] void replace_this_program(const Arguments& arguments);

}  // namespace fatwood
