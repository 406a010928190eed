#pragma once

#include "build/steps.h"

namespace fatwood {

// FATWOOD_VERIFY: what the steps make of a slice is compared with what the user's own command makes of the source.

// `product` must hold the outputs of the steps, which gave `result`. Sets the report's verdict. A result that differs
// is no longer trusted. Throws Fallback if the comparison cannot tell.
void verify_against_plain(Session& session, const Unit& unit, const slicer::Slice& slice, const Workspace& product,
                          Compiled& result, const Cancellation& cancellation);

// Throws Error(build_failed) if any unit's code differs. It comes before the link, so that every unit has a verdict.
void raise_differences(const std::vector<UnitReport>& units);

}  // namespace fatwood
