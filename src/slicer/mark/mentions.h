#pragma once

#include <vector>

#include "slicer/index/lookup.h"

namespace fatwood::slicer {

// Where a declaration that no expression can select names a class whose forward declaration is enough.
//
// A function that takes part in overload resolution, and loses, may still have its parameters' templates instantiated,
// so their arguments count only if `never_considered`.
[[nodiscard]] std::vector<Position> mentions_in(const Index& index, Lookup& lookup, const Declaration& declaration,
                                                bool never_considered);

}  // namespace fatwood::slicer
