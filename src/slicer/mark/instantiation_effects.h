#pragma once

#include <vector>

#include "slicer/index/lookup.h"

namespace fatwood::slicer {

// Instantiating a template can change the program even from a function that is never called: a static variable of it
// is initialised at start-up, which libraries use to register things, and a friend that it defines becomes callable.
// Returns the declarations, other than templates, that may instantiate such a template.
[[nodiscard]] std::vector<DeclarationId> instantiating_effects(const Index& index, Lookup& lookup);

}  // namespace fatwood::slicer
