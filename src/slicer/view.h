#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slicer/emit/cuts.h"
#include "slicer/index/index.h"
#include "slicer/mark/marker.h"
#include "slicer/saved_index.h"

namespace fatwood::slicer {

// One preprocessor's output. The index refers to the text, so it never moves.
struct IndexedText {
  IndexedText(std::string_view bytes, std::span<const std::string> library_roots, const SavedIndex& saved,
              std::string_view appendix)
      : reader(saved.bytes),
        text({bytes, saved.pieces, saved.bytes.empty() ? nullptr : &reader, appendix}, library_roots),
        index(make_index(text, saved.bytes.empty() ? nullptr : &reader)) {}

  ArrayReader reader;
  Text text;
  Index index;
};

// What one compiler gets of it.
struct IndexedView {
  IndexedView(const IndexedText& source, const Purpose& purpose)
      : purpose(purpose), text(source.text), index(source.index), marker(index, purpose) {}

  Purpose purpose;
  const Text& text;
  const Index& index;
  Marker marker;
  // These follow from the marks, and are renewed whenever those have settled.
  std::vector<bool> tagged;
  std::vector<Cut> cuts;
};

}  // namespace fatwood::slicer
