#pragma once

#include "base/process.h"

namespace fatwood::cli {

// `fatwood COMPILER ARGS`. Returns the exit status, unless this program has become the compiler.
[[nodiscard]] int launch_compiler(Arguments arguments);

// Whether the words are a command of a compiler or a linker, and not a mistake.
[[nodiscard]] bool looks_like_compile(const Arguments& arguments);

// The compiler that is meant although no argument names it: that of the link through which this program was started,
// or the one in CXX="fatwood c++", of which torch and setuptools use only the first word.
[[nodiscard]] std::optional<std::string> implied_compiler(const fs::path& own_name, const Arguments& arguments);

}  // namespace fatwood::cli
