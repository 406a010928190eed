#pragma once

#include <optional>
#include <vector>

#include "base/path.h"
#include "plan/request.h"
#include "sdk/search.h"
#include "sdk/torch/install.h"

namespace fatwood {

struct RocmToolkit {
  fs::path home;

  // Where ROCm lacks one of the two, the other stands in: Debian hides its Clang behind hipcc, and conda has no hipcc.
  Arguments hipcc;
  Arguments clang;

  // Nothing for /usr/include, which breaks the #include_next of the C++ library if a flag names it.
  [[nodiscard]] std::optional<fs::path> headers() const;
  [[nodiscard]] fs::path libraries() const { return home / "lib"; }
};

// A home that the user named must hold ROCm. Without one, the first complete one wins: that of pip's wheels, of the
// hipcc on PATH, `system_home`, conda's. Starts no process. Throws NoToolkit, which says where it looked.
[[nodiscard]] RocmToolkit find_rocm_toolkit(const TorchInstall& torch, const Environment& environment,
                                            bool needs_compiler, const fs::path& system_home = "/opt/rocm");

// The same for torch's builds, whose users may choose what runs as hipcc.
[[nodiscard]] RocmToolkit find_rocm_for_torch(const TorchInstall& torch, const Environment& environment,
                                              bool runs_hipcc);

}  // namespace fatwood
