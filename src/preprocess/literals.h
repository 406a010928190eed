#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace fatwood::preprocess {

[[nodiscard]] inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v'; }
[[nodiscard]] inline bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

[[nodiscard]] std::string_view skip_blanks(std::string_view text);
// The identifier or number that the text starts with, or nothing.
[[nodiscard]] std::string_view leading_word(std::string_view text);

// Given the offset of a quotation mark, the offset after the literal that it opens. Only a raw string goes past the
// end of its line, and a digit separator opens nothing.
[[nodiscard]] std::size_t skip_literal(std::string_view text, std::size_t quote);

// A file's name as #line and line markers spell it, quotation marks included, and back.
[[nodiscard]] std::string quote_file_name(std::string_view name);
[[nodiscard]] std::string unquote_file_name(std::string_view quoted);

}  // namespace fatwood::preprocess
