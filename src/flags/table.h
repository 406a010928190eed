#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace fatwood {

// Whose command line it is. HIP's is Clang's, with some more options.
enum class Dialect : std::uint8_t { gnu, hip, nvcc };

// What an option means for the way a source is built. From `unsliced` on, they rule out slicing.
enum class Effect : std::uint8_t {
  preprocesses,        // has done its work once the text is preprocessed
  preprocesses_whole,  // the same, but in a way that a saved prefix cannot follow
  links,               // means nothing before the link
  compiles,
  positions,    // puts file names and line numbers into the object
  at_link,      // and puts off code generation, which rules out slicing unless a compiler can be made to do it now too
  unsliced,     // needs the whole source, compiled in one call
  whole,        // and may make more than an object and warnings, or no object
  opaque,       // and not even a run of the preprocessor can be trusted to show what is read
  side_output,  // and writes files besides the object
  profile,      // and reads a profile
  unknown,      // is not in the table
};

// How an option is spelled with its value.
enum class Form : std::uint8_t {
  exact,     // -pipe
  prefix,    // -O2: all that follows the name is the value
  operand,   // -Ia or -I a
  separate,  // -Xlinker a
  equals,    // --param=a or --param a
};

struct Option {
  std::string_view name;
  Form form;
  Effect effect;
  std::string_view long_name = {};  // another spelling, whose value follows `=` or is the next word
};

// The first row that matches counts, so exceptions stand before their families. HIP's rows come on top of GNU's.
[[nodiscard]] std::span<const Option> options_of(Dialect dialect);

// Whether one of the linker's own words has it write a report, such as a map.
[[nodiscard]] bool is_linker_report(std::string_view word);

}  // namespace fatwood
