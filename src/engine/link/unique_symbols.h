#pragma once

#include <string>
#include <string_view>

#include "plan/request.h"

namespace fatwood {

// An object meets others in links that its request knows nothing of, even one from an earlier text of its own source.
// This renames the symbols that have a CUDA source's module id in them, after the object's content. The id itself stays
// the same from one edit to the next, so that the steps before this can be cached.
[[nodiscard]] std::string with_unique_symbols(std::string_view object, const Request& request);

}  // namespace fatwood
