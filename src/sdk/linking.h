#pragma once

#include <cstdint>
#include <string>

#include "sdk/cuda/cuda.h"
#include "sdk/rocm/toolkit.h"
#include "sdk/torch/torch.h"

// The flags that link torch, CUDA and ROCm. Their order is part of the keys of shared builds.
namespace fatwood {

// When a product names the folder of a toolkit's libraries. The loader never knows that of pip's wheels.
enum class RunPath : std::uint8_t { never, for_wheels, always };

// These add to the request's link flags. `gpu` is how the names of torch's libraries for the GPU end; empty for none.

// As torch.utils.cpp_extension does, for a library or a program.
void link_torch(Request& request, const TorchLayout& layout, const std::string& gpu);
void link_torch_on_windows(Request& request, const TorchLayout& layout, const TorchInstall& torch,
                           const std::optional<CudaSdk>& cuda);
// As CMake's target `torch` does, without Python's part.
void link_torch_target(Request& request, const TorchLayout& layout, const std::string& gpu);

// The runtime, and then `more`. They come last, since they also give every library its name in the toolkit.
void link_cuda(Request& request, const CudaSdk& cuda, RunPath run_path, const Arguments& more = {});
void link_rocm(Request& request, const RocmToolkit& rocm, RunPath run_path, const Arguments& more = {});
void link_rocm_as_inductor(Request& request, const RocmToolkit& rocm);
// If the sources' flags have -fgpu-rdc, only HIP's compiler can link them.
void link_relocatable_hip(Request& request, const Arguments& hipcc, const Arguments& flags);

// For flags that were written for NVIDIA's own layout, with lib64: has them find the libraries of pip's wheels.
void link_with_wheels(Request& request, const CudaToolkit& toolkit);

// For `more`: the driver, or each of the toolkit's libraries that the code turns out to call.
[[nodiscard]] Arguments cuda_driver(const CudaToolkit& toolkit);
[[nodiscard]] Arguments libraries_on_demand(const CudaToolkit& toolkit);
[[nodiscard]] Arguments libraries_on_demand(const RocmToolkit& toolkit);

// pip's wheels have libcudart.so.13 and no libcudart.so, so -lcudart finds nothing. Changes each such -l option to the
// versioned name in a toolkit's folder of libraries, and says whether there was one.
bool use_versioned_libraries(Arguments& link_flags, const fs::path& libraries, const fs::path& working_directory);

}  // namespace fatwood
