#pragma once

#include "preprocess/source_text.h"
#include "preprocess/unit.h"

namespace fatwood::preprocess {

// Takes the source's opening from the store, saving what is not there yet, and preprocesses only the rest. On any
// doubt, the result has nothing but a whole_reason. The unit's own input list is left for the caller to save.
[[nodiscard]] Preprocessed preprocess_after_prefix(const Unit& unit, const SourceText& source);

}  // namespace fatwood::preprocess
