#pragma once

#include "plan/plan.h"

namespace fatwood {

// Has a step of GCC or Clang compile a view with the user's files put back. The step's arguments must lack only the
// input and the view's flags, which are not among its portable arguments. `language` is that of -x.
void read_restored_source(Step& step, View& view, const fs::path& source, const std::string& language);

}  // namespace fatwood
