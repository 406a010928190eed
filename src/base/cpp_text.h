#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Reading C++ text without parsing it.
namespace fatwood {

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v'; }
[[nodiscard]] constexpr bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

[[nodiscard]] std::string_view skip_blanks(std::string_view text);
// The identifier or number that the text starts with, or nothing.
[[nodiscard]] std::string_view leading_word(std::string_view text);

struct LiteralEnd {
  std::size_t offset = 0;  // just after it
  bool is_closed = false;
};

[[nodiscard]] bool is_raw_prefix(std::string_view word);
// Both take the offset of the opening quotation mark. A raw string without a proper opening ends at 0.
[[nodiscard]] LiteralEnd end_of_quoted(std::string_view text, std::size_t quote);
[[nodiscard]] LiteralEnd end_of_raw_string(std::string_view text, std::size_t quote);

// Given the offset of a quotation mark, the offset after the literal that it opens. Only a raw string goes past the
// end of its line, and a digit separator opens nothing.
[[nodiscard]] std::size_t skip_literal(std::string_view text, std::size_t quote);

// Removes the first token from the text, with the white space and comments before it, and returns it. A token is a
// word, a literal, or any other single character. Empty at the end.
std::string_view take_token(std::string_view& text);

// A file's name as #line and line markers spell it, quotation marks included, and back.
[[nodiscard]] std::string quote_file_name(std::string_view name);
[[nodiscard]] std::string unquote_file_name(std::string_view quoted);

}  // namespace fatwood
