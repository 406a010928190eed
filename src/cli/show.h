#pragma once

#include <CLI/CLI.hpp>

namespace fatwood::cli {

void add_show_command(CLI::App& app);

}  // namespace fatwood::cli
