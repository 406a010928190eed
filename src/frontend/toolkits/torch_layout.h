#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/path.h"
#include "frontend/input/torch_install.h"
#include "plan/request.h"

namespace fatwood::frontend {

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

}  // namespace fatwood::frontend
