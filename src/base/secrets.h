#pragma once

#include <string>
#include <vector>

#include "base/process.h"

namespace fatwood {

// The variables that are set and may hold a remote's token, password or key. No tool gets them.
[[nodiscard]] std::vector<std::string> secret_variables(const Environment& environment);

[[nodiscard]] Environment without_secrets(Environment environment);

}  // namespace fatwood
