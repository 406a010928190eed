#include "base/shell.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace fatwood {
namespace {

bool is_among(char character, std::string_view set) { return set.find(character) != std::string_view::npos; }

// Appends what stands between the quote at `position` and its partner, and returns the partner's position.
std::size_t take_quoted(std::string_view text, std::size_t position, std::string& word) {
  const char quote = text[position];
  while (++position < text.size()) {
    if (text[position] == quote) return position;
    const bool escape = quote == '"' && text[position] == '\\' && position + 1 < text.size() &&
                        is_among(text[position + 1], "$`\"\\\n");
    if (escape && text[++position] == '\n') continue;
    word += text[position];
  }
  throw Error(ErrorKind::bad_value,
              fmt::format("a {} is never closed in: {}\nClose it, or put a backslash before it.", quote, text));
}

}  // namespace

std::vector<std::string> split_shell_words(std::string_view text) {
  std::vector<std::string> words;
  std::string word;
  bool in_word = false;
  for (std::size_t position = 0; position < text.size(); ++position) {
    const char character = text[position];
    if (is_among(character, " \t\r\n")) {
      if (std::exchange(in_word, false)) words.push_back(std::exchange(word, {}));
      continue;
    }
    if (character == '\\' && position + 1 < text.size()) {
      if (text[++position] == '\n') continue;
      word += text[position];
    } else if (is_among(character, "'\"")) {
      position = take_quoted(text, position, word);
    } else {
      word += character;
    }
    in_word = true;
  }
  if (in_word) words.push_back(std::move(word));
  return words;
}

std::string quote_shell_word(std::string_view word) {
  const auto is_plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || is_among(c, "_-+=/.,:@%");
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char character : word) {
    if (character == '\'') quoted += "'\\'";
    quoted += character;
  }
  return quoted + '\'';
}

std::string join_shell_words(std::span<const std::string> words) {
  std::string text;
  for (const std::string& word : words) {
    if (!text.empty()) text += ' ';
    text += quote_shell_word(word);
  }
  return text;
}

}  // namespace fatwood
