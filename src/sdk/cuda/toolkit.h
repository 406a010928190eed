#pragma once

#include <string>
#include <vector>

#include "base/path.h"
#include "plan/request.h"
#include "sdk/release.h"
#include "sdk/search.h"
#include "sdk/torch/install.h"

namespace fatwood {

struct CudaToolkit {
  fs::path home;
  fs::path headers;
  fs::path libraries;

  // The toolkit's layout at this home, whether or not it is there.
  [[nodiscard]] static CudaToolkit at(const fs::path& home);

  [[nodiscard]] fs::path nvcc() const { return with_program_suffix(home / "bin" / "nvcc"); }
  // The folder of headers that nvcc itself adds. Often `headers` under another name.
  [[nodiscard]] fs::path target_headers() const;
};

// A home that the user named must hold the toolkit. Without one, the first complete toolkit wins: that of the nvcc on
// PATH, `system_home`, pip's wheels, conda's. Starts no process. Throws NoToolkit, which says where it looked.
[[nodiscard]] CudaToolkit find_cuda_toolkit(const TorchInstall& torch, const Environment& environment, bool needs_nvcc,
                                            const fs::path& system_home = "/usr/local/cuda");

// From its headers, so no process starts. Nothing if they do not say.
[[nodiscard]] std::optional<Release> release_of(const CudaToolkit& toolkit);

// For the search of a CUDA toolkit that need not go with this torch.
[[nodiscard]] TorchInstall with_any_cuda(TorchInstall torch);

}  // namespace fatwood
