#pragma once

#include "frontend/architectures.h"
#include "frontend/file_build.h"
#include "frontend/torch_call.h"

namespace fatwood::frontend {

// Each adds the job's sources to the request, with their tools, flags and libraries. The job's paths are absolute.
void add_host_sources(Request& request, const FileBuild& job);
void add_cuda_sources(Request& request, const FileBuild& job);
void add_hip_sources(Request& request, const FileBuild& job);

// Each of the lists may have several names, between commas, semicolons or spaces.
[[nodiscard]] Arguments split_architectures(const Arguments& lists);

// Names such as sm_90a as the items of TORCH_CUDA_ARCH_LIST. Throws Error(bad_value).
[[nodiscard]] Arguments cuda_capabilities(const Arguments& architectures);

// For those without torch. Starts a process. Throws NoArchitecture if there is none.
[[nodiscard]] std::vector<Capability> ask_driver_for_gpus(const Environment& environment);

// For the search of a CUDA toolkit that need not go with this torch.
[[nodiscard]] TorchInstall with_any_cuda(TorchInstall torch);

}  // namespace fatwood::frontend
