#pragma once

#include <string_view>

namespace fatwood::preprocess {

// Removes the first token from C++ text, with the white space and comments before it, and returns it. A token is a
// word, a literal, or any other single character. Empty at the end.
std::string_view take_token(std::string_view& text);

}  // namespace fatwood::preprocess
