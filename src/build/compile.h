#pragma once

#include "build/steps.h"

namespace fatwood {

// The two ways from a prepared unit to objects in the store. Both throw Error(build_failed) with the compiler's output.

// Slices the views, runs the steps, and puts back bodies until the code needs none that was stripped. Throws Fallback.
[[nodiscard]] Compiled compile_sliced(Session& session, const Unit& unit, const Cancellation& cancellation);

// compile_plain, after it has told the report and the log why.
[[nodiscard]] Compiled fall_back(Session& session, const Unit& unit, const std::string& reason,
                                 const Cancellation& cancellation);

// Runs the user's own command.
[[nodiscard]] Compiled compile_plain(Session& session, const Unit& unit, const Cancellation& cancellation);

}  // namespace fatwood
