#pragma once

#include <string>
#include <vector>

#include "object/code_graph.h"

namespace fatwood::object {

// How the code from a slice differs from that of the whole text, one sentence for each piece; empty if it is the same
// program. It walks from the roots of both and from every name that both have. Only code that nothing uses may be
// missing from either.
[[nodiscard]] std::vector<std::string> differences(const CodeGraph& whole, const CodeGraph& sliced);

}  // namespace fatwood::object
