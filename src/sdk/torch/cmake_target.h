#pragma once

#include "base/process.h"
#include "sdk/torch/install.h"

namespace fatwood {

// The -D flags that linking CMake's target `torch` brings, as kernel-builder does. They differ between builds of torch,
// so they are read from the files that it has for CMake.
[[nodiscard]] Arguments torch_target_defines(const TorchInstall& torch);

}  // namespace fatwood
