#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/path.h"
#include "plan/request.h"
#include "sdk/torch/install.h"

namespace fatwood {

// Where this torch keeps its parts, and what it needs.
struct TorchLayout {
  std::vector<fs::path> headers;
  std::vector<fs::path> libraries;
  bool needs_cxx20 = false;
  std::string standard_flag;
  // Without these, code for an old torch has other strings than torch, and a pybind11 that does not know its types.
  Arguments abi_flags;
  Arguments pybind11_flags;
};

// Throws Error(missing_tool) for a torch that is too old.
[[nodiscard]] TorchLayout find_layout(const TorchInstall& torch);

// For a torch that needs C++20: raises every -std=c++17 in the request, and warns if there was one.
void replace_refused_standard(Request& request, const std::function<void(std::string_view)>& warn);

// The macros that code needs to go with this torch. A program has no module's name.
[[nodiscard]] Arguments torch_defines(const TorchLayout& layout, const std::optional<std::string>& module_name);

// torch's lists of these names, as shell text.
[[nodiscard]] std::vector<std::string> common_nvcc_flags(const TorchInstall& torch);
[[nodiscard]] std::vector<std::string> common_hip_flags(const TorchInstall& torch);
[[nodiscard]] std::vector<std::string> common_hipcc_flags(const TorchInstall& torch);

}  // namespace fatwood
