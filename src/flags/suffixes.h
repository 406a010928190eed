#pragma once

#include <cstdint>

#include "base/path.h"

namespace fatwood {

enum class FileKind : std::uint8_t { cxx, c, assembly, cuda, hip, other_language, header, linker_input, other };

// What GCC, Clang, nvcc and hipcc take a file of this name for.
[[nodiscard]] FileKind kind_of_file(const fs::path& path);

}  // namespace fatwood
