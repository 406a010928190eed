#pragma once

#include <cstddef>
#include <string_view>

#include "base/cpp_text.h"
#include "slicer/text/words.h"

namespace fatwood::slicer {

struct Lexeme {
  std::size_t end = 0;
  Word word = Word::end;  // first_identifier for every identifier and keyword
};

// Reads the token that starts at `begin`, which is inside the text and no white space. Always advances.
[[nodiscard]] Lexeme read_lexeme(std::string_view text, std::size_t begin);

}  // namespace fatwood::slicer
