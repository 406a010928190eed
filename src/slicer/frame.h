#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "base/digest.h"
#include "slicer/slice.h"

namespace fatwood::slicer {

// A CUDA source without the bodies of the user's device functions. It is all that the host's compiler sees, and all
// that decides which kernels the host's code instantiates.
struct Frame {
  Digest code;    // with none of the lines and files' names that come late
  Digest places;  // of its tokens
  Digest bodies;  // that were left out
  std::size_t body_tokens = 0;
  LateLines late_lines;
};

// Nothing unless each device's view finds every error that those bodies have in the host's.
[[nodiscard]] std::optional<Frame> frame_of(const IndexedViews& views, const Options& options);

struct LeanText {
  std::string text;
  std::set<std::string, std::less<>> cut_names;  // that the user's text spells where this has none of it
};

// A device's view without the host's code and all that only it needs, for the kernels that these expressions
// instantiate. The variables stay too, and the user's constants. Throws CannotSlice.
[[nodiscard]] LeanText lean_text(const IndexedText& view, std::span<const std::string> addresses,
                                 std::span<const std::string> variables);

}  // namespace fatwood::slicer
