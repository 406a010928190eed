#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "flags/table.h"
#include "plan/request.h"

namespace fatwood {

using OptionNames = std::initializer_list<std::string_view>;

// One option with its value, or a word that is no option.
struct Flag {
  Arguments words;   // as they were given: one, or two if the value stands apart
  std::string name;  // the table's, however it was spelled; otherwise the word
  std::string value;
  Effect effect = Effect::unknown;
  bool lacks_value = false;  // it needs a next word, and is the last

  [[nodiscard]] bool is(OptionNames names) const;
  // The same words with another value.
  [[nodiscard]] Arguments with_value(std::string_view other) const;
};

[[nodiscard]] Dialect dialect_of(Language language);

// The value of an option that the table lacks comes as a flag of its own.
[[nodiscard]] std::vector<Flag> parse_flags(std::span<const std::string> words, Dialect dialect = Dialect::gnu);

// The values of these options, in order. nvcc's lists are split at their commas.
[[nodiscard]] Arguments values_of(std::span<const std::string> words, OptionNames names,
                                  Dialect dialect = Dialect::gnu);

// The words that the linker gets from a compiler's flags: those of -Wl and -Xlinker unpacked, the others as they are.
[[nodiscard]] Arguments linker_words(std::span<const std::string> words);

// A command's own flags, as in CXX="g++ -m32", and then the others.
[[nodiscard]] Arguments with_leading_flags(const Arguments& command, const Arguments& flags);

}  // namespace fatwood
