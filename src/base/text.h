#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fatwood {

[[nodiscard]] inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Empty pieces count, so there is always one more than there are separators.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

// Removes the first line from the text and returns it, with its line feed if it has one.
std::string_view take_line(std::string_view& text);

[[nodiscard]] std::string_view trim(std::string_view text);

// Of ASCII letters alone, whatever the locale.
[[nodiscard]] std::string lower_case(std::string_view text);

[[nodiscard]] std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// How many characters must be added, removed, changed or swapped with their neighbours to make one text the other.
[[nodiscard]] std::size_t edit_distance(std::string_view from, std::string_view to);

// Nothing unless the whole text is decimal digits.
[[nodiscard]] std::optional<std::uint64_t> parse_number(std::string_view text);

// The number that follows a label and white space, as in the files of /proc.
[[nodiscard]] std::optional<std::uint64_t> number_after(std::string_view text, std::string_view label);

[[nodiscard]] std::string_view without_byte_order_mark(std::string_view text);

}  // namespace fatwood
