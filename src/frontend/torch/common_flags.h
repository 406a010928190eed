#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/torch/call.h"
#include "sdk/caller.h"
#include "sdk/cuda/cuda.h"
#include "sdk/torch/torch.h"

// What torch's commands have in common on several platforms.
namespace fatwood {

[[nodiscard]] bool is_device_source(const fs::path& path, const TorchInstall& torch);
[[nodiscard]] bool has_device_source(const TorchCall& call, const TorchInstall& torch);
[[nodiscard]] bool is_for_gpu(const TorchCall& call, const TorchInstall& torch);

[[nodiscard]] std::vector<fs::path> library_headers(const TorchLayout& layout, const std::optional<CudaSdk>& cuda,
                                                    const Caller& caller);
// The words that torch's ninja file gives for flags.
[[nodiscard]] Arguments words_for(const TorchCall& call, const Caller& caller, const std::vector<std::string>& flags);

[[nodiscard]] Arguments common_flags(const TorchCall& call, const TorchLayout& layout,
                                     const std::vector<fs::path>& library_folders);
[[nodiscard]] Arguments host_flags(const TorchCall& call, Arguments flags, const TorchLayout& layout,
                                   const Caller& caller);

}  // namespace fatwood
