#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fatwood {

// The names that an object uses and does not define, weak and local ones included, sorted and without repeats.
// Throws Error(damaged) unless the bytes are a little-endian ELF64 relocatable object.
[[nodiscard]] std::vector<std::string> undefined_elf_symbols(std::string_view object);

// The same for PTX: functions and variables that are declared and not defined. Throws Error(damaged) if a bracket is
// left open.
[[nodiscard]] std::vector<std::string> undefined_ptx_symbols(std::string_view ptx);

}  // namespace fatwood
