#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "object/code_graph.h"

namespace fatwood::object {

enum class Tolerance : std::uint8_t {
  none,
  // A function may have more code in one build, if the other's refers to nothing in its place. That is how clean-up
  // around a call looks. It shows sameness only together with a comparison of code that has no clean-up at all.
  added_code,
};

// How the code from a slice differs from that of the whole text, one sentence for each piece; empty if it is the same
// program. It walks from the roots of both and from every name that both have. Only code that nothing uses may be
// missing from either.
[[nodiscard]] std::vector<std::string> differences(const CodeGraph& whole, const CodeGraph& sliced,
                                                   Tolerance tolerance = Tolerance::none);

}  // namespace fatwood::object
