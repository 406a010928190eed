#pragma once

#include <string_view>

#include "base/process.h"

namespace fatwood {

// Runs the function `main` of a module of the package.
[[nodiscard]] Arguments python_command(const fs::path& python, std::string_view module, const Arguments& arguments);

}  // namespace fatwood
