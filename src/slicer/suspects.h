#pragma once

#include "slicer/complaint.h"
#include "slicer/view.h"

namespace fatwood::slicer {

// Asks the marker for every cut declaration that could have caused the errors, or would change their wording. Returns
// whether there is one.
bool keep_suspects(IndexedView& view, const Complaint& complaint);

}  // namespace fatwood::slicer
