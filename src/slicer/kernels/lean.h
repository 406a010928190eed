#pragma once

#include <span>
#include <string>
#include <vector>

#include "slicer/emit/cuts.h"

namespace fatwood::slicer {

// A device's view sliced anew, for kernels that are instantiated by these expressions and not by the host's code.
// It has all these roots, and the variables. Throws CannotSlice.
[[nodiscard]] std::vector<Cut> lean_cuts(const Index& index, std::span<const DeclarationId> roots,
                                         std::span<const std::string> addresses,
                                         std::span<const std::string> variables);

}  // namespace fatwood::slicer
