#pragma once

#include "engine/steps/session.h"
#include "engine/steps/unit.h"

namespace fatwood {

// Runs the user's own command. Throws Error(build_failed) with the compiler's output.
[[nodiscard]] Compiled compile_plain(Session& session, const Unit& unit, const Cancellation& cancellation);

}  // namespace fatwood
