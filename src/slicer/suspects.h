#pragma once

#include "slicer/complaint.h"
#include "slicer/view.h"

namespace fatwood::slicer {

// Asks the marker for every cut declaration that could have caused the errors, or would change their wording. Returns
// whether there is one.
bool keep_suspects(IndexedView& view, const Complaint& complaint);

// Names that the user's text uses and nothing seems to declare. What a compiler will suggest for them is best kept from
// the start.
[[nodiscard]] std::set<std::string> likely_misspellings(const Index& index);

}  // namespace fatwood::slicer
