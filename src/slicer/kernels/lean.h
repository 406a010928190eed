#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/digest.h"
#include "slicer/emit/cuts.h"

namespace fatwood::slicer {

// A device's view sliced anew, for kernels that are instantiated by these expressions and not by the host's code.
// It has all these definitions of kernels, and the variables. Throws CannotSlice.
[[nodiscard]] std::vector<Cut> lean_cuts(const Index& index, std::span<const DeclarationId> kernels,
                                         std::span<const std::string> addresses,
                                         std::span<const std::string> variables);

// Covers all that decides which kernels a view's host code instantiates, and what a front end says of that code.
[[nodiscard]] Digest digest_of_launches(const Index& index);

}  // namespace fatwood::slicer
