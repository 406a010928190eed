#pragma once

#include "build/steps.h"

namespace fatwood {

// FATWOOD_VERIFY: the code that the steps made from a slice is compared with what they make from the whole text.

// Has the host compile keep its functions and variables apart. Call it before any step runs.
void make_comparable(UnitPlan& plan);

// Runs the unit's compilers on its whole views, or takes their results from the store. `sliced` must hold the outputs
// of the same steps. Sets the report's verdict, and throws Error(build_failed) if the code differs.
void verify_against_whole(Session& session, const Unit& unit, const Workspace& sliced,
                          const Cancellation& cancellation);

}  // namespace fatwood
