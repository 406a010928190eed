#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "plan/request.h"

namespace fatwood {

// Every path at which the linker may look for a library that the flags name, as far as the flags and the environment
// tell: for each library, up to the first folder that has it.
[[nodiscard]] std::vector<fs::path> library_candidates(const Request& request, bool with_library_path = true);

// The name of a linker that is installed and faster than the default, for -fuse-ld. Empty if there is none, or if the
// request asks for anything on which linkers are known to differ.
[[nodiscard]] std::string faster_linker(const Request& request);

// The user's own link command. If the request needs a device link, that step's output must be among the objects.
[[nodiscard]] Arguments link_command(const Request& request, const Arguments& objects, const std::string& output);

}  // namespace fatwood
