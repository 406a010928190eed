#pragma once

#include <nanobind/nanobind.h>

#include "frontend/torch/call.h"
#include "sdk/torch/install.h"

namespace fatwood::bindings {

// These read the package's Call and Install. They need the GIL, and raise TypeError.
[[nodiscard]] TorchCall read_call(nanobind::handle object);
[[nodiscard]] TorchInstall read_install(nanobind::handle object);

}  // namespace fatwood::bindings
