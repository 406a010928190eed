#pragma once

#include <string_view>

namespace fatwood {

// Stands for the rules by which this release builds. What other rules made may be wrong, so it is used only where there
// is no compiler. It is a digest of the engine's source, so that no correction can leave it as it was.
[[nodiscard]] std::string_view rules_digest();

}  // namespace fatwood
