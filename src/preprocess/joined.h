#pragma once

#include "preprocess/context.h"
#include "preprocess/source_text.h"

namespace fatwood::preprocess {

// A large header may use one of the macros that were taken to be the source's own.
struct MacroIsShared : std::exception {};

// Takes the source's opening from the store, saving what is not there yet, and preprocesses only the rest. On any
// doubt, the result has nothing but why_whole. The context's own input list is left for the caller to save.
[[nodiscard]] Preprocessed preprocess_after_prefix(const Context& context, const SourceText& source);

}  // namespace fatwood::preprocess
