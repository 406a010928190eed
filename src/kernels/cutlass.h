#pragma once

#include <vector>

#include "frontend/caller.h"
#include "kernels/job.h"

#include "base/path.h"
#include "frontend/input/release.h"

namespace fatwood::kernels {

// The include folders of CUTLASS. One that a variable or the job's own include paths name is taken, with a warning if
// it is another release. Of those installed, only the needed release will do. Throws Error(missing_file).
[[nodiscard]] std::vector<fs::path> find_cutlass(const frontend::Release& needed, const Job& job,
                                                 const frontend::Caller& caller);

}  // namespace fatwood::kernels
