#pragma once

#include "engine/share/shared_sources.h"
#include "engine/unit/compile_sliced.h"

namespace fatwood {

// compile_sliced, or something that builds on it.
using FastPath = SlicedCompile (*)(Session& session, const Unit& unit, const Cancellation& cancellation);

// The objects of the source at a position, from the store or from the compilers. `report.cause` must say why they are
// needed. Throws Error(build_failed) with the compiler's output.
[[nodiscard]] ActionResult make_unit(Session& session, const SharedSources& shared, std::size_t position, Query& query,
                                     FastPath fast_path, UnitReport& report, const Cancellation& cancellation);

}  // namespace fatwood
