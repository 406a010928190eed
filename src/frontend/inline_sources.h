#pragma once

#include <filesystem>
#include <vector>

#include "frontend/torch_call.h"
#include "plan/request.h"

namespace fatwood::frontend {

// main.cpp and, if there are CUDA sources, cuda.cu. Their lines are numbered as torch's are.
[[nodiscard]] std::vector<GeneratedFile> generate_files(const InlineSources& sources,
                                                        const std::filesystem::path& folder);

}  // namespace fatwood::frontend
