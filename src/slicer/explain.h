#pragma once

#include <string>
#include <string_view>

#include "slicer/view.h"

namespace fatwood::slicer {

// For people: each declaration whose qualified name ends in `name`, and the chain of causes that keeps it. Empty if
// there is none.
[[nodiscard]] std::string explain_name(const IndexedView& view, std::string_view name);

}  // namespace fatwood::slicer
