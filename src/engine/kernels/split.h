#pragma once

#include "engine/steps/steps.h"
#include "slicer/slice.h"

namespace fatwood {

// Runs the steps of a CUDA file with its kernels compiled apart, or left for their first use. Unless a hook has
// withheld a file, the workspace then has the plan's objects. Throws CannotSplit if the plan's own steps have to run
// instead.
[[nodiscard]] Compiled compile_split(const StepContext& context, const slicer::Slice& slice,
                                     const Cancellation& cancellation);

}  // namespace fatwood
