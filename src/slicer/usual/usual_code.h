#pragma once

#include <string_view>

namespace fatwood::slicer {

// Two functions that use what most extensions do: of torch, CUDA and the standard library, and of pybind11. They are
// read and never compiled, so a name that some release lacks does no harm.
[[nodiscard]] std::string_view usual_code();

}  // namespace fatwood::slicer
