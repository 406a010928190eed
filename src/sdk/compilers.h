#pragma once

#include <string>

#include "base/process.h"

namespace fatwood {

// The words of a variable that names a tool, such as CXX="ccache g++". A file's name is one word, spaces and all.
// Empty if the variable is not set.
[[nodiscard]] Arguments tool_words(const Environment& environment, const std::string& name);

[[nodiscard]] Arguments cxx_command(const Environment& environment);

// The flags that make nvcc use the compiler in CC, if that is set, and the compiler that it then uses.
[[nodiscard]] Arguments nvcc_host_flags(const Environment& environment);
[[nodiscard]] Arguments nvcc_host_command(const Environment& environment);

// What the user wants run in place of the toolkit's nvcc or hipcc; empty for nothing.
[[nodiscard]] Arguments chosen_device_compiler(const Environment& environment);

}  // namespace fatwood
