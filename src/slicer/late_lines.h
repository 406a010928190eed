#pragma once

#include <cstdint>
#include <vector>

#include "slicer/emit/cuts.h"
#include "slicer/slice.h"

namespace fatwood::slicer {

// The line numbers and the files' names that the user's host code gives to checks and messages, in order.
[[nodiscard]] std::vector<Position> reported_places(const Index& index, std::span<const Cut> cuts);

// Has the user's host code read those from a table, so that the text is the same wherever it stands. Returns what
// belongs into that table, which exists unless that is nothing.
[[nodiscard]] LateLines add_line_table(const Index& index, std::vector<Cut>& cuts);

}  // namespace fatwood::slicer
