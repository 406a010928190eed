#pragma once

#include <optional>
#include <vector>

#include "sdk/caller.h"
#include "sdk/cuda/toolkit.h"

namespace fatwood {

// What a build takes from CUDA.
struct CudaSdk {
  CudaToolkit toolkit;
  Arguments nvcc;  // empty if the build runs none
  // These two are for torch's extensions alone.
  fs::path more_headers;
  std::optional<fs::path> cudnn_home;

  // Those that it lacks are empty.
  [[nodiscard]] std::vector<fs::path> headers() const;
};

// `nvcc` takes the place of any other command. Both throw NoToolkit.
[[nodiscard]] CudaSdk find_cuda(const TorchInstall& torch, const Environment& environment, bool runs_nvcc,
                                Arguments nvcc = {});
[[nodiscard]] CudaSdk find_cuda_for_extension(const Caller& caller, bool runs_nvcc);

// Gives the request the compiler, and lets the toolkit's headers be sliced.
void use_cuda(Request& request, const CudaSdk& cuda);

}  // namespace fatwood
