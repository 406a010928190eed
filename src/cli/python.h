#pragma once

#include <map>
#include <string>

#include "base/files.h"
#include "engine/options.h"
#include "sdk/caller.h"

namespace fatwood::cli {

// The one that has the package. Throws Error(missing_tool).
[[nodiscard]] fs::path find_python();

// Runs the function `main` of a module of the package, in that Python.
[[nodiscard]] Arguments python_command(std::string_view module, const Arguments& arguments);

// With that Python if a cluster needs it, and with notices on stderr.
[[nodiscard]] BuildOptions options_to_build(const Environment& environment);

using Facts = std::map<std::string, std::string>;

// Calls a function of the module fatwood._cli.facts in that Python. Throws Error(missing_tool) with what Python
// printed.
[[nodiscard]] Facts ask_python(const std::string& function, const Arguments& arguments = {});

// This process, with the torch that `describe` has told of.
[[nodiscard]] Caller caller_from(Facts facts);

}  // namespace fatwood::cli
