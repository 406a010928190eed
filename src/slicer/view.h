#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slicer/emit/cuts.h"
#include "slicer/index/index.h"
#include "slicer/mark/marker.h"

namespace fatwood::slicer {

// One preprocessor's output, through all stages. Each stage refers to the one before, so a view never moves.
struct IndexedView {
  IndexedView(std::string_view bytes, std::span<const std::string> library_roots, const Purpose& purpose)
      : purpose(purpose), text(bytes, library_roots), index(make_index(text)), marker(index, purpose) {}

  Purpose purpose;
  Text text;
  Index index;
  Marker marker;
  // These follow from the marks, and are renewed whenever those have settled.
  std::vector<bool> tagged;
  std::vector<Cut> cuts;
};

}  // namespace fatwood::slicer
