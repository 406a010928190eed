#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fatwood::preprocess {

// A preprocessing directive of a source file, whether or not a condition skips it.
struct Directive {
  std::size_t begin = 0;  // of the #
  std::size_t end = 0;    // after its line feed
  std::size_t line = 0;   // of the #
  std::size_t last_line = 0;
  bool after_code = false;  // something other than comments and directives comes earlier in the file
  std::string name;         // such as "include"
  std::string operands;     // on one line, without comments or white space at the ends
};

// Follows comments, literals and continued lines, and skips a byte-order mark.
[[nodiscard]] std::vector<Directive> find_directives(std::string_view text);

// Compilers take a carriage return alone for the end of a line, and find_directives does not.
[[nodiscard]] bool has_bare_carriage_return(std::string_view text);

struct HeaderName {
  std::string name;
  bool quoted = false;

  [[nodiscard]] std::string spelling() const { return quoted ? '"' + name + '"' : '<' + name + '>'; }
};

// The <name> or "name" that the text starts with.
[[nodiscard]] std::optional<HeaderName> parse_header_name(std::string_view text);

}  // namespace fatwood::preprocess
