#pragma once

#include <string>
#include <vector>

#include "base/process.h"
#include "frontend/input/release.h"
#include "frontend/toolkits/cuda_target.h"

namespace fatwood::kernels {

using frontend::CudaTarget;
using frontend::CudaTargets;

// What a published kernel is built for with this toolkit.
[[nodiscard]] CudaTargets published_targets(const frontend::Release& toolkit);

// The entries of a kernel table that serve the wanted GPUs, or the wanted ones themselves if it has no entries. A table
// that serves none still has to define its symbols, so it gets its oldest entry. Empty if the toolkit knows none.
[[nodiscard]] CudaTargets choose_targets(const CudaTargets& declared, const CudaTargets& wanted,
                                         const frontend::Release& toolkit);

// The same choice for `rocm-archs`. With nothing wanted, it is among those that kernels are published for.
[[nodiscard]] std::vector<std::string> choose_rocm_targets(const std::vector<std::string>& declared,
                                                           std::vector<std::string> wanted);

}  // namespace fatwood::kernels
