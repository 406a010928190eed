#pragma once

#include <string>

#include "base/error.h"
#include "base/path.h"
#include "sdk/cuda/toolkit.h"

// Parts of an installation that do not go together. Each function says what is wrong and how to mend it, or returns an
// empty string. toolchain/hints.h has those that a tool's output alone gives away.
namespace fatwood {

[[nodiscard]] std::string cuda_major_mismatch(const TorchInstall& torch, const CudaToolkit& toolkit);

// Given a failed build: if its output names a file of torch or of a toolkit whose major version is not torch's, throws
// the same error with that as a hint.
void throw_if_cuda_majors_differ(const Error& error, const Request& request, const TorchInstall& torch);

// The newest version of its interface that a libstdc++ has, such as 30 for GLIBCXX_3.4.30; 0 if it cannot be read.
[[nodiscard]] unsigned newest_glibcxx(const fs::path& library);

[[nodiscard]] std::string libstdcxx_mismatch(const fs::path& compilers, const fs::path& pythons);

}  // namespace fatwood
