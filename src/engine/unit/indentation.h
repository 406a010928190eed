#pragma once

#include <string_view>

namespace fatwood {

// Whether a statement follows the unbraced body of an `if`, `else`, `for` or `while` as though it were part of it. It
// holds wherever GCC's -Wmisleading-indentation would warn, which GCC switches off in text that has line markers.
[[nodiscard]] bool may_be_misleadingly_indented(std::string_view source);

}  // namespace fatwood
