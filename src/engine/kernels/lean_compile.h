#pragma once

#include <cstddef>

#include "engine/steps/steps.h"
#include "slicer/slice.h"

namespace fatwood {

// For cicc on a whole view. While only device code changes, the last stub tells which kernels there are, and cicc can
// do without the host's code and all of torch that it needs.
[[nodiscard]] Shortcut without_host_code(const StepContext& context, const Step& compile, const slicer::Slice& slice,
                                         std::size_t view);

}  // namespace fatwood
