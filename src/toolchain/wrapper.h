#pragma once

#include "base/digest.h"
#include "plan/request.h"

namespace fatwood {

// Whether one of the programs that a command starts with is a script.
[[nodiscard]] bool is_wrapper(const Arguments& command, const Request& request);

// A script may go by anything, so it is asked each time what it would run. Zero, and no process is started, unless the
// request's C++ compiler or linker is one.
[[nodiscard]] Digest ask_wrappers(const Request& request, const Cancellation& cancellation);

}  // namespace fatwood
