#pragma once

#include <vector>

#include "slicer/core_kind.h"
#include "slicer/scan/bodies.h"

// Both libraries are made for programs of several files, so their inline functions can be compiled once and linked.
namespace fatwood::slicer {

// By declaration, whether it can be in that core.
[[nodiscard]] std::vector<bool> core_candidates(const Index& index, Bodies& bodies, CoreKind kind);

// Of a candidate: whether it is there for its own sake. The core is those, and the candidates that they call.
[[nodiscard]] bool is_entry_of_core(const Index& index, const Declaration& candidate);

}  // namespace fatwood::slicer
