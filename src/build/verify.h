#pragma once

#include "build/steps.h"

namespace fatwood {

// FATWOOD_VERIFY: the code that the steps made from a slice is compared with what they make from the whole text.

// Runs the unit's compilers on its whole views, or takes their results from the store. `sliced` must hold the outputs
// of the same steps, which gave `result`. Sets the report's verdict. A result that differs is no longer trusted.
void verify_against_whole(Session& session, const Unit& unit, const Workspace& sliced, Compiled& result,
                          const Cancellation& cancellation);

// Throws Error(build_failed) if any unit's code differs. It comes before the link, so that every unit has a verdict.
void raise_differences(const std::vector<UnitReport>& units);

}  // namespace fatwood
