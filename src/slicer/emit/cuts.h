#pragma once

#include <span>
#include <string>
#include <vector>

#include "slicer/mark/marker.h"

namespace fatwood::slicer {

struct Cut {
  Range tokens;
  std::string replacement;    // on one line
  bool ends_opening = false;  // it has no tokens, and stands after all that libraries give, in a file of its own
};

// The tokens that the marks let go, in order. `tagged` is the result of tagged_members, and `probed` of
// observers_of_spelling.
[[nodiscard]] std::vector<Cut> cuts_for(const Index& index, const Marker& marks, const std::vector<bool>& tagged,
                                        std::span<const DeclarationId> probed);

[[nodiscard]] bool is_kept(std::span<const Cut> cuts, Position position);

// Adds those whose tokens are still there. Both lists are in order.
void add_cuts(std::vector<Cut>& cuts, std::vector<Cut> more);

}  // namespace fatwood::slicer
