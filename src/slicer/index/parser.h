#pragma once

#include <optional>
#include <vector>

#include "slicer/index/index.h"
#include "slicer/index/syntax.h"

namespace fatwood::slicer {

struct ParsedDeclaration {
  Declaration declaration;
  // What it declares besides its own name: `b` in `int a, b;` and in `struct a {} b;`.
  std::vector<Word> further_names;
};

// Finds the extent, kind and name of the declaration that starts at `begin`, without entering a block or a class.
// What it cannot follow is Kind::unparsed, up to the next `;` or `}`. Adds its template parameters to the index.
[[nodiscard]] ParsedDeclaration parse_declaration(Index& index, DeclarationId parent, Position begin);

}  // namespace fatwood::slicer
