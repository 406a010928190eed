#pragma once

#include <string>
#include <vector>

#include "base/process.h"
#include "sdk/cuda/target.h"
#include "sdk/release.h"

namespace fatwood::kernels {

// What a published kernel is built for with this toolkit.
[[nodiscard]] CudaTargets published_targets(const Release& toolkit);

// The entries of a kernel table that serve the wanted GPUs, or the wanted ones themselves if it has no entries. A table
// that serves none still has to define its symbols, so it gets its oldest entry. Empty if the toolkit knows none.
[[nodiscard]] CudaTargets choose_targets(const CudaTargets& declared, const CudaTargets& wanted,
                                         const Release& toolkit);

// The same choice for `rocm-archs`. With nothing wanted, it is among those that kernels are published for.
[[nodiscard]] std::vector<std::string> choose_rocm_targets(const std::vector<std::string>& declared,
                                                           std::vector<std::string> wanted);

}  // namespace fatwood::kernels
