#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "plan/plan.h"

namespace fatwood {

inline constexpr std::string_view opening_header = "opening.h";

// The file that a host compile is given.
[[nodiscard]] const std::string& source_of(const Step& compile);

// From a host compile of GCC's, the step that precompiles opening_header for it and for all with the same flags.
[[nodiscard]] Step precompiling_step(const Step& compile);

// The same compile for a source that lacks its opening, and is no longer among the inputs. GCC reads opening_header
// itself if it cannot use the precompiled one, so that changes nothing but the time.
[[nodiscard]] Step step_after_header(const Step& compile);

// The pragmas that such a source must start with, as a precompiled header forgets them. Nothing if the opening may
// leave another pragma in force.
[[nodiscard]] std::optional<std::string> lasting_pragmas(std::string_view opening);

}  // namespace fatwood
