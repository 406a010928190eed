#include "preprocess/tokens.h"

#include <algorithm>

#include "preprocess/literals.h"

namespace fatwood::preprocess {
namespace {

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

}  // namespace fatwood::preprocess
