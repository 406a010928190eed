#pragma once

#include <span>
#include <string>
#include <vector>

#include "deps/fingerprint.h"
#include "plan/request.h"

namespace fatwood {

// All that can be known of the tools without starting one: the programs that a command's words name and those that
// compilers look for on PATH. Every match on PATH counts, because wrappers such as ccache go on to the next.
[[nodiscard]] Fingerprints visible_tools(const Arguments& command, const Surroundings& here);

// What "native" stands for on this machine if a flag uses it, and otherwise an empty string.
[[nodiscard]] std::string meaning_of_native(std::span<const std::string> flags, const Environment& environment);

}  // namespace fatwood
