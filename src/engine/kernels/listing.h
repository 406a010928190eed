#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/kernels/device_code.h"
#include "engine/steps/steps.h"
#include "slicer/kernels/kernels.h"

namespace fatwood {

struct KernelListing {
  std::vector<DeviceCode> architectures;  // in the order of the plan's steps
  std::string stub;                       // the file in the workspace that stands for the host's
  Compiled compiled;
};

// Finds out which kernels a file has, by compiling it without their bodies. `views` are in the order of the plan's.
// Nothing if a hook has withheld a file.
[[nodiscard]] std::optional<KernelListing> list_kernels(const StepContext& context, std::span<slicer::Kernels> views,
                                                        const Cancellation& cancellation);

// Where kernels will be compiled apart. The host's compile need not wait for this.
void add_lean_texts(KernelListing& listing, const StepContext& context, std::span<const slicer::Kernels> views);

}  // namespace fatwood
