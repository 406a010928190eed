#pragma once

#include <string>

#include "base/files.h"
#include "plan/request.h"

namespace fatwood {

// The request as a JSON compilation database. Its readers are built on Clang and stop at nvcc's options, so a CUDA
// source gets Clang's command for the same preprocessing.
[[nodiscard]] std::string compile_commands(const Request& request);

// Puts compile_commands.json into the request's working directory, unless another tool's is there or it cannot be
// written.
void leave_compile_commands(const Request& request);

}  // namespace fatwood
