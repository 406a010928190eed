#include "preprocess/literals.h"

#include <algorithm>

namespace fatwood::preprocess {
namespace {

// Stops at a quotation mark, so that the walks back over a line add up to its length.
std::string_view word_before(std::string_view text, std::size_t end) {
  std::size_t begin = end;
  while (begin > 0 && is_word_character(text[begin - 1])) --begin;
  return text.substr(begin, end - begin);
}

// The offset of the last character of the number, if the mark is its first digit separator; otherwise 0.
std::size_t skip_separated_digits(std::string_view text, std::size_t quote) {
  const std::string_view word = word_before(text, quote);
  if (word.empty() || !is_digit(word.front())) return 0;
  std::size_t end = quote;
  while (end + 1 < text.size() && text[end] == '\'' && is_word_character(text[end + 1])) {
    end += 1 + leading_word(text.substr(end + 1)).size();
  }
  return end == quote ? 0 : end;
}

std::size_t skip_raw_string(std::string_view text, std::size_t quote) {
  constexpr std::size_t longest_delimiter = 16;
  const std::string_view prefix = word_before(text, quote);
  if (prefix != "R" && prefix != "LR" && prefix != "uR" && prefix != "UR" && prefix != "u8R") return 0;
  const std::size_t length = text.substr(quote + 1, longest_delimiter + 1).find('(');
  if (length == std::string_view::npos) return 0;
  const std::string closer = ')' + std::string(text.substr(quote + 1, length)) + '"';
  const std::size_t end = text.find(closer, quote + length + 2);
  return end == std::string_view::npos ? text.size() : end + closer.size();
}

}  // namespace

std::string_view skip_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return text;
}

std::string_view leading_word(std::string_view text) {
  std::size_t size = 0;
  while (size < text.size() && is_word_character(text[size])) ++size;
  return text.substr(0, size);
}

std::size_t skip_literal(std::string_view text, std::size_t quote) {
  const char mark = text[quote];
  if (const std::size_t end = mark == '"' ? skip_raw_string(text, quote) : skip_separated_digits(text, quote)) {
    return end;
  }
  std::size_t at = quote + 1;
  while (at < text.size() && text[at] != '\n') {
    if (text[at] == mark) return at + 1;
    at += text[at] != '\\' ? 1 : text.substr(at + 1).starts_with("\r\n") ? 3 : 2;
  }
  return std::min(at, text.size());
}

std::string quote_file_name(std::string_view name) {
  std::string quoted = "\"";
  for (const char c : name) {
    if (c == '"' || c == '\\' || c == '\n') quoted += '\\';
    quoted += c == '\n' ? 'n' : c;
  }
  return quoted += '"';
}

std::string unquote_file_name(std::string_view quoted) {
  std::string name;
  for (std::size_t at = 1; at + 1 < quoted.size(); ++at) {
    char c = quoted[at];
    if (c == '\\' && is_digit(quoted[at + 1]) && at + 4 < quoted.size()) {  // Clang: three octal digits
      c = static_cast<char>((quoted[at + 1] - '0') * 64 + (quoted[at + 2] - '0') * 8 + (quoted[at + 3] - '0'));
      at += 3;
    } else if (c == '\\') {
      c = quoted[++at];
      c = c == 'n' ? '\n' : c == 't' ? '\t' : c;
    }
    name += c;
  }
  return name;
}

}  // namespace fatwood::preprocess
