#pragma once

#include <vector>

#include "frontend/kernel_repo/job.h"
#include "sdk/caller.h"

#include "base/path.h"
#include "sdk/release.h"

namespace fatwood::kernels {

// The include folders of CUTLASS. One that a variable or the job's own include paths name is taken, with a warning if
// it is another release. Of those installed, only the needed release will do. Throws Error(missing_file).
[[nodiscard]] std::vector<fs::path> find_cutlass(const Release& needed, const Job& job, const Caller& caller);

}  // namespace fatwood::kernels
