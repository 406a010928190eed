#pragma once

#include <CLI/CLI.hpp>

namespace fatwood::cli {

// What a lazy library runs. It is not for people, and the help does not show it.
void add_compile_kernel_command(CLI::App& app);

}  // namespace fatwood::cli
