#pragma once

#include <string_view>
#include <vector>

#include "slicer/index/lookup.h"

namespace fatwood::slicer {

// Why a declaration stays although nothing names it. Empty if it does not. Throws CannotSlice.
[[nodiscard]] std::string_view why_root(const Index& index, Lookup& lookup, const Declaration& declaration);

// Whether a function's body acts on the rest of the program although nothing calls it.
[[nodiscard]] bool body_acts_uncalled(const Index& index, const Declaration& function);

// Whether defining this variable may run code when the program starts or ends.
[[nodiscard]] bool may_run_code(const Index& index, Lookup& lookup, const Declaration& variable);

// The declarations that compilers look up by themselves, and those that nvcc's generated code uses.
[[nodiscard]] std::vector<SymbolId> symbols_known_to_compilers(const Index& index, Lookup& lookup, bool cuda, bool hip);

}  // namespace fatwood::slicer
