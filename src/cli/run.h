#pragma once

#include "base/process.h"

namespace fatwood::cli {

// Becomes Python running `SCRIPT ARGS` or `-m MODULE ARGS` with fatwood.install() applied. Throws Error.
[[noreturn]] void run_python(const Arguments& arguments);

// Becomes Python running main() of one of the package's modules. Throws Error.
[[noreturn]] void run_package_module(std::string_view module, const Arguments& arguments);

}  // namespace fatwood::cli
