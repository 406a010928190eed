#pragma once

#include "slicer/index/parser.h"

namespace fatwood::slicer {

// Reads specifiers and declarators, from `result.declaration.specifiers` on: a class, an enumeration, a function, a
// variable or a typedef. Returns the end, or nowhere if the text has another shape.
[[nodiscard]] Position parse_simple_declaration(const Index& index, ParsedDeclaration& result);

}  // namespace fatwood::slicer
