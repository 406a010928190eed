#pragma once

#include <nanobind/nanobind.h>

#include "frontend/input/torch_install.h"
#include "frontend/torch/call.h"

namespace fatwood::bindings {

// These read the package's Call and Install. They need the GIL, and raise TypeError.
[[nodiscard]] frontend::TorchCall read_call(nanobind::handle object);
[[nodiscard]] frontend::TorchInstall read_install(nanobind::handle object);

}  // namespace fatwood::bindings
