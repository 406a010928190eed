#pragma once

#include <cstddef>
#include <limits>
#include <set>
#include <string>
#include <vector>

#include "preprocess/context.h"
#include "preprocess/prefix.h"

namespace fatwood::preprocess {

// What some includes are likely to reach after a prefix, with every condition taken as true. Being wrong costs time,
// and never changes a result.
struct Forecast {
  std::size_t new_bytes = 0;  // in files that the prefix has not entered
  // Names that the search path leads to a file whose #pragma once has run. An empty file may stand in for each.
  std::set<std::string> finished_names;
};

// Stops early once new_bytes reaches `enough`.
[[nodiscard]] Forecast forecast(const Context& context, const Prefix& prefix, const std::vector<HeaderSearch>& includes,
                                std::size_t enough = std::numeric_limits<std::size_t>::max());

}  // namespace fatwood::preprocess
