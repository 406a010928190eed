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

std::vector<std::string> split_windows_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size();) {
    if (!quoted && is_among(text[at], " \t\r\n")) {
      in_word = false;
      ++at;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    // Backslashes are special only before a quote, where each pair stands for one.
    const std::size_t slashes = std::min(text.find_first_not_of('\\', at), text.size()) - at;
    if (!text.substr(at + slashes).starts_with('"')) {
      words.back() += text.substr(at, std::max<std::size_t>(slashes, 1));
      at += std::max<std::size_t>(slashes, 1);
      continue;
    }
    words.back().append(slashes / 2, '\\');
    at += slashes + 1;
    const bool is_doubled = slashes % 2 == 0 && quoted && text.substr(at).starts_with('"');
    if (slashes % 2 == 1 || is_doubled) {
      words.back() += '"';
      at += is_doubled ? 1 : 0;
    } else {
      quoted = !quoted;
    }
  }
  return words;
}

std::string join_windows_words(std::span<const std::string> words) {
  std::string text;
  for (const std::string& word : words) {
    if (!text.empty()) text += ' ';
    if (!word.empty() && word.find_first_of(" \t\r\n\"") == std::string::npos) {
      text += word;
      continue;
    }
    text += '"';
    std::size_t slashes = 0;
    for (const char character : word) {
      if (character == '"') text.append(slashes + 1, '\\');
      slashes = character == '\\' ? slashes + 1 : 0;
      text += character;
    }
    text.append(slashes, '\\').append("\"");
  }
  return text;
}

}  // namespace fatwood
