#pragma once

#include <span>
#include <string>

#include "slicer/emit/cuts.h"

namespace fatwood::slicer {

// The text without the cuts. Each token that stays keeps its file, line, column and chain of includes.
[[nodiscard]] std::string write_text(const Text& text, std::span<const Cut> cuts);

// The same as far as the cut that ends the opening, and without the source's name and lines.
[[nodiscard]] std::string write_opening(const Text& text, std::span<const Cut> cuts);

}  // namespace fatwood::slicer
