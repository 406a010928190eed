#pragma once

#include <CLI/CLI.hpp>

#include "base/process.h"

namespace fatwood::cli {

// Becomes the command, or Python for a script or `-m MODULE`, with all builds below it going through fatwood.
[[noreturn]] void run_command(Arguments arguments);

void add_switch_commands(CLI::App& app);

}  // namespace fatwood::cli
