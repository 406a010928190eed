#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fatwood {

// The names that an object uses and does not define, weak and local ones included, sorted and without repeats.
// Throws Error(damaged) unless the bytes are a little-endian ELF64 relocatable object.
[[nodiscard]] std::vector<std::string> undefined_elf_symbols(std::string_view object);

// The names that it defines, in its own order.
[[nodiscard]] std::vector<std::string_view> defined_elf_symbols(std::string_view object);

// Those that other objects can link to.
[[nodiscard]] std::vector<std::string_view> exported_elf_symbols(std::string_view object);

// Whether it defines one that no other object of the same link may define.
[[nodiscard]] bool has_strong_elf_symbol(std::string_view object);

// Each run of bytes before a zero in its constant data.
[[nodiscard]] std::vector<std::string_view> elf_strings(std::string_view object);

// The same as undefined_elf_symbols for PTX: functions and variables that are declared and not defined. Throws
// Error(damaged) if a bracket is left open.
[[nodiscard]] std::vector<std::string> undefined_ptx_symbols(std::string_view ptx);

}  // namespace fatwood
