#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "slicer/scan/bodies.h"

namespace fatwood::slicer {

// An operator such as `operator+(const Big&, int)` is a candidate wherever a number converts to Big, and Big brings all
// that it holds. Overload resolution asks only for the constructors that convert, so a dead class can be cut down to
// those: its shell. Code that does choose the operator calls one, and this ABI tag then shows among its symbols.
inline constexpr std::string_view shell_tag = "__fatwood_shell";

struct Shell {
  DeclarationId definition = none;
  std::vector<DeclarationId> constructors;  // those that may convert
  std::vector<DeclarationId> others;        // the destructor and the access labels
};

// Nothing if a conversion to the class could depend on what a shell lacks.
[[nodiscard]] std::optional<Shell> shell_of(const Index& index, Lookup& lookup, SymbolId type);

// Whether a member of a shell means the same without the other members.
[[nodiscard]] bool stands_alone(const Index& index, Lookup& lookup, Bodies& bodies, const Declaration& member);

// If so, whether a call of it can throw depends on what a shell lacks.
[[nodiscard]] bool says_what_it_throws(const Index& index, const Declaration& function);

// Whether a class that cannot be completed could stand for this one, as an operator's result. See hiding_dead_results.
[[nodiscard]] bool can_be_hidden(const Index& index, SymbolId type);

// What has names in a member of a shell. A constructor loses its defaults, and all parameters but the first.
[[nodiscard]] Range part_in_shell(const Index& index, const Declaration& member);

}  // namespace fatwood::slicer
