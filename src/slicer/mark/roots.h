#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "slicer/index/lookup.h"
#include "slicer/mark/demand.h"

namespace fatwood::slicer {

struct Root {
  Need need;
  std::string_view why;
};

// Why a declaration stays although nothing names it, if it does.
[[nodiscard]] std::optional<Root> as_root(const Index& index, Lookup& lookup, const Declaration& declaration);

// Whether defining this variable may run code when the program starts or ends.
[[nodiscard]] bool may_run_code(const Index& index, Lookup& lookup, const Declaration& variable);

// The declarations that compilers look up by themselves, and those that nvcc's generated code uses.
[[nodiscard]] std::vector<SymbolId> symbols_known_to_compilers(const Index& index, Lookup& lookup, bool cuda);

}  // namespace fatwood::slicer
