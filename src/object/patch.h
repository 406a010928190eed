#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

// Changes to an ELF object after its compile. Each throws Error(damaged) if the object is not as it expects.
namespace fatwood::object {

// Writes `size` bytes of a little-endian number.
void put_number(std::string& bytes, std::size_t offset, std::uint64_t number, std::size_t size);

// Gives a section other content. Nothing refers to a place in the file but its header, so that goes to the end.
void replace_section(std::string& object, std::size_t section, std::string_view content, std::size_t alignment);
void replace_section(std::string& object, std::string_view name, std::string_view content);

// Writes over the start of a variable that has an initialiser.
void overwrite_variable(std::string& object, std::string_view symbol, std::string_view bytes);

// Writes a string over a longer one, which the loaded sections must have once and as a whole.
void overwrite_string(std::string& object, std::string_view old, std::string_view text);

void rename_symbols(std::string& object, const std::function<std::string(std::string_view)>& new_name);

}  // namespace fatwood::object
