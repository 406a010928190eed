#pragma once

#include <string_view>
#include <vector>

#include "slicer/index/index.h"

namespace fatwood::slicer {

struct Attribute {
  std::string_view name;  // without its namespace, and without double underscores around it
  Range text;
  Range arguments;
};

// `used` for `__used__`.
[[nodiscard]] std::string_view without_underscores(std::string_view name);

// The attributes in a run of `__attribute__((...))`, `[[...]]` and `alignas(...)`.
[[nodiscard]] std::vector<Attribute> attributes_in(const Text& text, Range run);

// Sets the traits that those attributes give a declaration.
void apply_attributes(const Text& text, Range run, Traits& traits);

}  // namespace fatwood::slicer
