#pragma once

#include <string_view>
#include <vector>

#include "slicer/mark/marker.h"

namespace fatwood::slicer {

// Code that sees how its own text was written: columns, and GCC's spelling of types in __PRETTY_FUNCTION__.

// In the symbol of a function that shows that a template with such code was instantiated.
inline constexpr std::string_view spelling_probe = "fatwood_spelling_probe";

// Throws CannotSlice if live code may ask for a column, which preprocessing changes in a library's text.
void refuse_observers_of_columns(const Index& index, const Marker& marks);

// A string that is handed to a function of another file, as by `assert`, can be checked in the object. Any other use
// may end as a mere number, such as a hash. Returns the live templates of libraries that have one, which need a probe.
// Throws CannotSlice for other code that has one.
[[nodiscard]] std::vector<DeclarationId> observers_of_spelling(const Index& index, const Marker& marks);

// The default arguments, such as `__builtin_LINE()`, that give the caller's place to the `current` of a library's class
// for source locations, unless live text may call that. In order, each by its first token.
[[nodiscard]] std::vector<Position> unused_default_places(const Index& index, const Marker& marks);

}  // namespace fatwood::slicer
