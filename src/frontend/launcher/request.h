#pragma once

#include "frontend/launcher/command_line.h"
#include "toolchain/probe.h"

namespace fatwood::launcher {

// What a relative path is made absolute with. No other path starts with it, so it can be taken off again.
[[nodiscard]] std::string relative_mark(const Command& command);

// The request for the command's object. Throws NotForUs if it could not take the fast path: the compiler is then best
// left to write its own files.
[[nodiscard]] Request object_request(const CompileCommand& compile, const Command& command, const Prober& prober);

}  // namespace fatwood::launcher
