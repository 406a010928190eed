#pragma once

#include <cstdint>
#include <vector>

#include "slicer/emit/cuts.h"

namespace fatwood::slicer {

// Has the user's host code read from a table the line numbers that it gives to checks and messages, so that the text is
// the same wherever it stands. Returns what belongs into that table, which exists unless that is nothing.
[[nodiscard]] std::vector<std::uint32_t> add_line_table(const Index& index, std::vector<Cut>& cuts);

}  // namespace fatwood::slicer
