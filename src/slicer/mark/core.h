#pragma once

#include <vector>

#include "slicer/scan/bodies.h"

// Most of a module's code is pybind11's larger inline functions, which are the same in every module. They can be
// compiled once and linked, as pybind11 is made for modules of several files.
namespace fatwood::slicer {

// By declaration, whether it is such a function.
[[nodiscard]] std::vector<bool> core_candidates(const Index& index, Bodies& bodies);

// Of a candidate: whether every module calls it. The core is those, and the candidates that they call.
[[nodiscard]] bool is_entry_of_core(const Index& index, const Declaration& candidate);

}  // namespace fatwood::slicer
