#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "base/path.h"
#include "frontend/torch_call.h"
#include "plan/request.h"

namespace fatwood::frontend {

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

class NoToolkit : public Error {
 public:
  explicit NoToolkit(const std::string& message) : Error(ErrorKind::missing_tool, message) {}
};

// A home that the user named must hold the toolkit. Without one, the first complete toolkit wins: that of the nvcc on
// PATH, `system_home`, pip's wheels, conda's. Starts no process. Throws NoToolkit, which says where it looked.
[[nodiscard]] CudaToolkit find_cuda_toolkit(const TorchInstall& torch, const Environment& environment, bool needs_nvcc,
                                            const fs::path& system_home = "/usr/local/cuda");

// pip's wheels have libcudart.so.13 and no libcudart.so, so -lcudart finds nothing. Changes each such -l option to the
// versioned name, and says whether there was one.
bool use_versioned_libraries(Arguments& link_flags, const CudaToolkit& toolkit, const fs::path& working_directory);

}  // namespace fatwood::frontend
