#pragma once

#include <string>
#include <vector>

#include "engine/verify/witness.h"

namespace fatwood {

// How the kernels that a step of ptxas, or its shards, put into the product differ from plain nvcc's. One sentence for
// each.
[[nodiscard]] std::vector<std::string> machine_code_differences(const Step& assembly, const Witness& plain,
                                                                const Unit& unit, const Workspace& product);

}  // namespace fatwood
