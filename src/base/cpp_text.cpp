#include "base/cpp_text.h"

#include <algorithm>

namespace fatwood {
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

// The length of the white space, line splice or comment that the text starts with.
std::size_t length_of_gap(std::string_view text) {
  const auto through = [&](std::string_view end) {
    return std::min(text.find(end, 2), text.size() - end.size()) + end.size();
  };
  if (text.empty()) return 0;
  if (is_blank(text[0]) || text[0] == '\n') return 1;
  if (text[0] == '\\') return skip_blanks(text.substr(1)).starts_with('\n') ? 1 : 0;
  if (text.starts_with("/*")) return through("*/");
  return text.starts_with("//") ? through("\n") : 0;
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

bool is_raw_prefix(std::string_view word) {
  return word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
}

LiteralEnd end_of_quoted(std::string_view text, std::size_t quote) {
  std::size_t at = quote + 1;
  while (at < text.size() && text[at] != '\n') {
    if (text[at] == text[quote]) return {at + 1, true};
    at += text[at] != '\\' ? 1 : text.substr(at + 1).starts_with("\r\n") ? 3 : 2;
  }
  return {std::min(at, text.size())};
}

LiteralEnd end_of_raw_string(std::string_view text, std::size_t quote) {
  constexpr std::size_t longest_delimiter = 16;
  const std::string_view opening = text.substr(quote + 1, longest_delimiter + 1);
  const std::size_t length = opening.find_first_of("() \\\n");
  if (length == std::string_view::npos || opening[length] != '(') return {};
  const std::string closer = ')' + std::string(opening.substr(0, length)) + '"';
  const std::size_t end = text.find(closer, quote + length + 2);
  return end == std::string_view::npos ? LiteralEnd{text.size()} : LiteralEnd{end + closer.size(), true};
}

std::size_t skip_literal(std::string_view text, std::size_t quote) {
  std::size_t end = 0;
  if (text[quote] != '"') {
    end = skip_separated_digits(text, quote);
  } else if (is_raw_prefix(word_before(text, quote))) {
    end = end_of_raw_string(text, quote).offset;
  }
  return end != 0 ? end : end_of_quoted(text, quote).offset;
}

std::string_view take_token(std::string_view& text) {
  while (const std::size_t gap = length_of_gap(text)) text.remove_prefix(gap);
  std::size_t length = leading_word(text).size();
  // Whether a quote opens a raw string or separates digits depends on the word before it.
  while (length < text.size() && (text[length] == '"' || text[length] == '\'')) {
    length = skip_literal(text, length);
    length += leading_word(text.substr(length)).size();
    if (!is_digit(text[0])) break;
  }
  const std::string_view token = text.substr(0, std::max<std::size_t>(length, 1));
  text.remove_prefix(token.size());
  return token;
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

}  // namespace fatwood
