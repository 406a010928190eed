#pragma once

#include "base/process.h"

namespace fatwood::cli {

// Becomes Python running `SCRIPT ARGS` or `-m MODULE ARGS` with fatwood.install() applied. Throws Error.
[[noreturn]] void run_python(const Arguments& arguments);

}  // namespace fatwood::cli
