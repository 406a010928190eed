#pragma once

#include <string>
#include <string_view>

#include "engine/steps/diagnostics.h"
#include "engine/steps/steps.h"

namespace fatwood {

// Has GCC take the opening of a host compile's text from a precompiled header. Making that takes twice as long as the
// compile itself, so the second build with that opening makes it for later ones.
[[nodiscard]] Shortcut with_precompiled_opening(const StepContext& context, const Step& compile, std::string opening,
                                                std::string_view rest, const IsLibrary& is_library);

}  // namespace fatwood
