#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/caller.h"
#include "frontend/toolkits/cuda_toolkit.h"
#include "frontend/toolkits/torch_layout.h"
#include "frontend/torch/call.h"

// What torch's commands have in common on several platforms.
namespace fatwood::frontend {

inline constexpr std::string_view name_definition = "-DTORCH_EXTENSION_NAME=";

struct Cuda {
  CudaToolkit toolkit;
  std::optional<fs::path> cudnn_home;
};

[[nodiscard]] Cuda find_cuda(const Caller& caller, bool needs_nvcc);

[[nodiscard]] bool is_device_source(const fs::path& path, const TorchInstall& torch);
[[nodiscard]] bool has_device_source(const TorchCall& call, const TorchInstall& torch);
[[nodiscard]] bool is_for_gpu(const TorchCall& call, const TorchInstall& torch);

[[nodiscard]] std::vector<fs::path> library_headers(const TorchLayout& layout, const std::optional<Cuda>& cuda,
                                                    const Caller& caller);
// The words that torch's ninja file gives for flags.
[[nodiscard]] Arguments words_for(const TorchCall& call, const Caller& caller, const std::vector<std::string>& flags);

[[nodiscard]] Arguments common_flags(const TorchCall& call, const TorchLayout& layout,
                                     const std::vector<fs::path>& library_folders);
[[nodiscard]] Arguments host_flags(const TorchCall& call, Arguments flags, const TorchLayout& layout,
                                   const Caller& caller);
[[nodiscard]] std::vector<std::string> common_nvcc_flags(const TorchInstall& torch);

// `gpu` is how the names of torch's libraries for the GPU end; empty for none.
[[nodiscard]] Arguments torch_link_flags(const TorchCall& call, const TorchLayout& layout, const Caller& caller,
                                         const std::string& gpu);

}  // namespace fatwood::frontend
