#pragma once

#include <vector>

#include "engine/steps/session.h"

namespace fatwood {

// The library or program, from the store or from the linker. With `plainly`, nothing but the compiler's default linker
// is used. Throws Error(build_failed) with the linker's output.
[[nodiscard]] ActionResult make_product(Session& session, const Action& action, const std::vector<Digest>& objects,
                                        bool plainly, std::vector<StepReport>& steps, const Cancellation& cancellation);

}  // namespace fatwood
