#pragma once

#include <vector>

#include "slicer/index/lookup.h"

namespace fatwood::slicer {

// Instantiating a template can change the program even from a function that is never called: a static variable of it
// is initialised at start-up, which libraries use to register things, an attribute has a member emitted, and a friend
// that it defines becomes callable. Returns those templates, and all declarations that may instantiate them. Throws
// CannotSlice if that could be any.
[[nodiscard]] std::vector<DeclarationId> instantiating_effects(const Index& index, Lookup& lookup);

// The classes that derive from a template whose friend may define an operator that is declared apart from it.
[[nodiscard]] std::vector<DeclarationId> instantiating_operators(const Index& index);

// The library text that may have instantiated what the user goes on to specialise, which is the user's error.
[[nodiscard]] std::vector<DeclarationId> instantiating_too_early(const Index& index);

}  // namespace fatwood::slicer
