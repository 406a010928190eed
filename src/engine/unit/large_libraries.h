#pragma once

#include <functional>

#include "engine/steps/session.h"
#include "engine/steps/unit.h"

namespace fatwood {

// Calls `compile` with the large libraries among a CUDA source's own headers, such as CUTLASS by -I, noted in the plan.
// Somebody may be writing those, so cudafe++ and cicc read all of them meanwhile, unless they have done so before. If
// one refuses them, `compile` is called again without the note.
[[nodiscard]] Compiled with_large_libraries(Session& session, Unit& unit,
                                            const std::function<Compiled(const Cancellation&)>& compile,
                                            const Cancellation& cancellation);

}  // namespace fatwood
