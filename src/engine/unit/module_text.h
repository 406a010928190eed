#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

// Reads and rewrites what PYBIND11_MODULE has become in preprocessed text.
namespace fatwood {

// No name that is to take its place may be longer.
inline constexpr std::string_view nameless_module =
    "fatwood_module_whose_name_is_written_into_the_object_after_the_compile_and_is_no_longer_than_this_one_is_here";

// What PYBIND11_MODULE puts before the name.
inline constexpr auto name_prefixes = std::to_array<std::string_view>(
    {"PyInit_", "pybind11_init_", "pybind11_exec_", "pybind11_module_def_", "pybind11_module_slots_"});

// The tokens are those of a source, as it was written.
[[nodiscard]] bool starts_with_tokens(std::string_view text, std::string_view tokens);
[[nodiscard]] bool ends_with_tokens(std::string_view text, std::string_view tokens);

// The start of the first line on which PYBIND11_MODULE may have put the name; npos if there is none.
[[nodiscard]] std::size_t find_module(std::string_view text, std::string_view name);

// The text from that line on, with the name replaced wherever the macro has put it. Its string must be the one before
// the module's missing docstring, of which only the address is used.
[[nodiscard]] std::optional<std::string> without_module_name(std::string_view text, std::string_view name);

}  // namespace fatwood
