#pragma once

#include "engine/unit/compile_sliced.h"

namespace fatwood {

// FATWOOD_VERIFY: what the steps make of a slice is compared with what the user's own command makes of the source.

// compile_sliced, and then the comparison. Sets the report's verdict, and a result that differs is not kept.
// Throws Fallback if the comparison cannot tell.
[[nodiscard]] SlicedCompile compile_and_verify(Session& session, const Unit& unit, const Cancellation& cancellation);

// Throws Error(build_failed) if any unit's code differs. It comes before the link, so that every unit has a verdict.
void raise_differences(const std::vector<UnitReport>& units);

}  // namespace fatwood
