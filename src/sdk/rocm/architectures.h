#pragma once

#include <functional>
#include <string_view>

#include "plan/request.h"
#include "sdk/rocm/toolkit.h"

namespace fatwood {

// Such as gfx90a:xnack-. Asked only when nothing else names an architecture.
using VisibleAmdGpus = std::function<Arguments()>;

// The GPUs of this machine, as ROCm's own tools list them. Starts a process.
[[nodiscard]] Arguments ask_rocm_for_gpus(const RocmToolkit& toolkit, const Environment& environment);

// Checks the form of each item, puts the visible GPUs in the place of `native`, and drops repeats. An empty list means
// PYTORCH_ROCM_ARCH, and else `native`. Throws Error(bad_value) or NoArchitecture.
//
// Any well-formed name passes. Only the compiler knows which it supports, and an unchanged load must not start it.
[[nodiscard]] Arguments amd_architectures(Arguments items, const Environment& environment,
                                          const VisibleAmdGpus& visible_gpus);

// One --offload-arch for each.
[[nodiscard]] Arguments offload_flags(const Arguments& architectures);

[[nodiscard]] bool names_amd_architecture(const Arguments& flags);

// The flags with the visible GPUs in the place of --offload-arch=native, which would mean other code on each machine.
[[nodiscard]] Arguments without_native_offload(const Arguments& flags, const VisibleAmdGpus& visible_gpus);

// Given the output of a failed build: if the HIP compiler refused an architecture, throws Error(bad_value) with those
// that it supports.
void throw_if_amd_architecture_refused(std::string_view output, const Request& request);

}  // namespace fatwood
