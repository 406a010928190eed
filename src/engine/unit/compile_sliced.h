#pragma once

#include <memory>

#include "engine/unit/slice_attempt.h"

namespace fatwood {

struct SlicedCompile {
  // These two are null after an edit to device code alone, which is never verified that way.
  std::unique_ptr<slicer::Slice> slice;
  std::unique_ptr<SliceAttempt> attempt;  // the last
  Compiled compiled;
};

// Slices the views, runs the steps, and puts back bodies until the code needs none that was stripped.
// Throws Fallback, CannotSlice or Error(build_failed).
[[nodiscard]] SlicedCompile compile_sliced(Session& session, const Unit& unit, const Cancellation& cancellation);

}  // namespace fatwood
