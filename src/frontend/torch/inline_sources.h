#pragma once

#include <vector>

#include "base/path.h"
#include "frontend/torch/call.h"
#include "plan/request.h"

namespace fatwood {

// main.cpp and, if there are CUDA sources, cuda.cu. Their lines are numbered as torch's are.
[[nodiscard]] std::vector<GeneratedFile> generate_files(const InlineSources& sources, const fs::path& folder);

}  // namespace fatwood
