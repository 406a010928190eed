#include "slicer/text/lexeme.h"

#include <algorithm>
#include <array>
#include <string>

#include "slicer/cannot_slice.h"

namespace fatwood::slicer {
namespace {

// A backslash begins a universal character name.
constexpr auto identifier_bytes = [] {
  std::array<bool, 256> table{};
  for (std::size_t c = 0; c < table.size(); ++c) {
    table[c] = is_word_character(static_cast<char>(c)) || c == '\\';
  }
  return table;
}();

bool is_identifier_byte(char c) { return identifier_bytes[static_cast<unsigned char>(c)]; }

char at(std::string_view text, std::size_t offset) { return offset < text.size() ? text[offset] : '\0'; }

std::size_t identifier_end(std::string_view text, std::size_t offset) {
  while (offset < text.size() && is_identifier_byte(text[offset])) ++offset;
  return offset;
}

Lexeme with_suffix(std::string_view text, std::size_t end, Word word) {
  const std::size_t suffix_end = identifier_end(text, end);
  return {suffix_end, suffix_end == end ? word : Word::suffixed_literal};
}

Lexeme read_literal(std::string_view text, std::size_t quote, bool is_raw = false) {
  const LiteralEnd end = is_raw ? end_of_raw_string(text, quote) : end_of_quoted(text, quote);
  if (!end.is_closed) throw CannotSlice(is_raw ? "a raw string is not closed" : "a quote is not closed");
  return with_suffix(text, end.offset, text[quote] == '"' ? Word::string : Word::literal);
}

// Errs towards yes, which only keeps literal operators.
bool has_user_suffix(std::string_view number) {
  const bool hexadecimal = number.starts_with("0x") || number.starts_with("0X");
  const std::string_view plain = hexadecimal ? "0123456789abcdefABCDEFxXpP.'+-uUlL" : "0123456789bBeEfF.'+-uUlL";
  return number.find_first_not_of(plain) != std::string_view::npos;
}

Lexeme read_number(std::string_view text, std::size_t begin) {
  std::size_t end = begin + 1;
  for (;; ++end) {
    const char c = at(text, end);
    const bool sign = (c == '+' || c == '-') && std::string_view("eEpP").find(text[end - 1]) != std::string_view::npos;
    const bool separator = c == '\'' && is_identifier_byte(at(text, end + 1));
    if (!is_identifier_byte(c) && c != '.' && !sign && !separator) break;
  }
  return {end, has_user_suffix(text.substr(begin, end - begin)) ? Word::suffixed_literal : Word::literal};
}

Lexeme read_identifier(std::string_view text, std::size_t begin) {
  const std::size_t end = identifier_end(text, begin);
  const char next = at(text, end);
  if (next == '"' || next == '\'') {
    const std::string_view prefix = text.substr(begin, end - begin);
    if (next == '"' && is_raw_prefix(prefix)) return read_literal(text, end, true);
    if (is_listed("L u U u8", prefix)) return read_literal(text, end);
  }
  return {end, Word::first_identifier};
}

struct Punctuator {
  std::string_view spelling;
  Word word;
};

// Longer spellings stand before their prefixes.
constexpr auto punctuators = std::to_array<Punctuator>({
    {"::", Word::scope},
    {":>", Word::close_square},
    {":", Word::colon},
    {"<<=", Word::other_operator},
    {"<=>", Word::other_operator},
    {"<<", Word::other_operator},
    {"<=", Word::other_operator},
    {"<%", Word::open_brace},
    {"<:", Word::open_square},
    {"<", Word::less},
    {">>=", Word::other_operator},
    {">=", Word::other_operator},
    {">", Word::greater},
    {"&&", Word::logical_and},
    {"&=", Word::other_operator},
    {"&", Word::ampersand},
    {"==", Word::other_operator},
    {"=", Word::assign},
    {"*=", Word::other_operator},
    {"*", Word::star},
    {"...", Word::ellipsis},
    {".*", Word::other_operator},
    {".", Word::dot},
    {"->*", Word::other_operator},
    {"->", Word::arrow},
    {"--", Word::other_operator},
    {"-=", Word::other_operator},
    {"++", Word::other_operator},
    {"+=", Word::other_operator},
    {"||", Word::logical_or},
    {"|=", Word::other_operator},
    {"!=", Word::other_operator},
    {"/=", Word::other_operator},
    {"%>", Word::close_brace},
    {"%=", Word::other_operator},
    {"^=", Word::other_operator},
    {"~", Word::tilde},
});

constexpr auto first_punctuator = [] {
  std::array<std::size_t, 256> table{};
  table.fill(punctuators.size());
  for (std::size_t i = punctuators.size(); i-- > 0;) table[static_cast<unsigned char>(punctuators[i].spelling[0])] = i;
  return table;
}();

Lexeme read_punctuator(std::string_view text, std::size_t begin) {
  const std::string_view rest = text.substr(begin);
  // In `vector<::Type>` the `<:` is no digraph.
  if (rest.starts_with("<::") && at(rest, 3) != ':' && at(rest, 3) != '>') return {begin + 1, Word::less};
  for (std::size_t i = first_punctuator[static_cast<unsigned char>(rest[0])];
       i < punctuators.size() && punctuators[i].spelling[0] == rest[0]; ++i) {
    const std::string_view spelling = punctuators[i].spelling;
    if (at(rest, 1) == at(spelling, 1) ? rest.starts_with(spelling) : spelling.size() == 1) {
      return {begin + spelling.size(), punctuators[i].word};
    }
  }
  return {begin + 1, Word::other_operator};
}

}  // namespace

Lexeme read_lexeme(std::string_view text, std::size_t begin) {
  const char c = text[begin];
  switch (c) {
    case '(':
      return {begin + 1, Word::open_paren};
    case ')':
      return {begin + 1, Word::close_paren};
    case '[':
      return {begin + 1, Word::open_square};
    case ']':
      return {begin + 1, Word::close_square};
    case '{':
      return {begin + 1, Word::open_brace};
    case '}':
      return {begin + 1, Word::close_brace};
    case ';':
      return {begin + 1, Word::semicolon};
    case ',':
      return {begin + 1, Word::comma};
    case '"':
    case '\'':
      return read_literal(text, begin);
    default:
      if (is_digit(c) || (c == '.' && is_digit(at(text, begin + 1)))) return read_number(text, begin);
      return is_identifier_byte(c) ? read_identifier(text, begin) : read_punctuator(text, begin);
  }
}

}  // namespace fatwood::slicer
