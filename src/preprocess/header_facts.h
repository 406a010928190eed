#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "preprocess/directives.h"

namespace fatwood::preprocess {

// What a second #include of a file does.
enum class Repeat : std::uint8_t {
  open,        // reads it again
  guarded,     // reads it again, probably to no effect
  once,        // nothing: its #pragma once has run
  maybe_once,  // not known
};

// What a file's text says, and the preprocessor's output does not. Conditions are not evaluated, so the lists err on
// the long side.
struct HeaderFacts {
  std::vector<HeaderName> includes;
  bool computed_include = false;
  bool include_next = false;
  bool system_header_pragma = false;

  // Possible operands of __has_include: in conditions, and in macros, which another file may expand.
  std::vector<HeaderName> probes;
  std::vector<HeaderName> probes_in_macros;

  std::vector<std::string> pushed_macros;  // by push_macro or pop_macro
  std::vector<std::string> poisoned;
  std::string unsavable;  // what the file uses that rules out saving it, such as "__DATE__"

  Repeat repeat = Repeat::open;
  // With Repeat::maybe_once, the lines between which any output shows that a conditional #pragma once has run.
  std::size_t once_after_line = 0;
  std::size_t once_before_line = 0;

  // `first_output_line` is where the file first gave a token, a macro or an #include; 0 if nowhere.
  [[nodiscard]] Repeat repeat_given(std::size_t first_output_line) const {
    const bool shown = first_output_line > once_after_line && first_output_line < once_before_line;
    return shown ? Repeat::once : repeat;
  }
};

[[nodiscard]] HeaderFacts find_facts(std::string_view text);

}  // namespace fatwood::preprocess
