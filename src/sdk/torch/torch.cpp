#include "sdk/torch/torch.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "flags/editing.h"
#include "plan/module_name.h"
#include "sdk/release.h"

namespace fatwood {

TorchLayout find_layout(const TorchInstall& torch) {
  // Earlier ones are built as C++14.
  if (torch.release != Release() && torch.release < Release(2, 0)) {
    throw Error(
        ErrorKind::missing_tool,
        fmt::format("fatwood needs torch 2.0 or later, and this is {}. Upgrade torch, or set FATWOOD_DISABLE=1.",
                    to_string(torch.release)));
  }
  constexpr std::string_view api = "torch/csrc/api/include";
  const fs::path own = torch.package / "include";
  TorchLayout layout{{own, own / api}, {torch.package / "lib"}};
  // conda's torch shares the environment's folders with its pybind11.
  if (const fs::path shared = torch.python_prefix / "include"; !identify(own / "pybind11") && identify(shared / api)) {
    layout.headers.insert(layout.headers.end(), {shared, shared / api});
    layout.libraries.push_back(torch.python_prefix / "lib");
  }
  // Which standard is torch's default goes by its release; which it refuses, by the check in its headers.
  layout.needs_cxx20 = std::ranges::any_of(layout.headers, [](const fs::path& folder) {
    return contains(try_read_file(folder / "ATen/ATen.h").value_or(""), "__cplusplus < 202002L");
  });
  layout.standard_flag = layout.needs_cxx20 || torch.release >= std::pair(2, 12) ? "-std=c++20" : "-std=c++17";
  if (torch.windows) return layout;
  if (!torch.cxx11_abi || (torch.release != Release() && torch.release < Release(2, 8))) {
    layout.abi_flags = {fmt::format("-D_GLIBCXX_USE_CXX11_ABI={:d}", torch.cxx11_abi)};
  }
  for (const auto& [name, value] : torch.pybind11_abi)
    layout.pybind11_flags.push_back(fmt::format("-D{}=\"{}\"", name, value));
  return layout;
}

void replace_refused_standard(Request& request, const std::function<void(std::string_view)>& warn) {
  bool replaced = false;
  for (Source& source : request.sources) replaced = raise_cxx17_to_cxx20(source.flags) || replaced;
  if (replaced) {
    warn(fmt::format("The extension '{}' asks for -std=c++17, which this torch refuses; using -std=c++20.",
                     request.name));
  }
}

Arguments torch_defines(const TorchLayout& layout, const std::optional<std::string>& module_name) {
  Arguments flags;
  if (module_name) flags = {module_name_flag(*module_name), "-DTORCH_API_INCLUDE_EXTENSION_H"};
  append(flags, layout.pybind11_flags);
  append(flags, layout.abi_flags);
  return flags;
}

std::vector<std::string> common_nvcc_flags(const TorchInstall& torch) {
  return torch.common_nvcc_flags.value_or(Arguments{"-D__CUDA_NO_HALF_OPERATORS__", "-D__CUDA_NO_HALF_CONVERSIONS__",
                                                    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
                                                    "-D__CUDA_NO_HALF2_OPERATORS__", "--expt-relaxed-constexpr"});
}

std::vector<std::string> common_hip_flags(const TorchInstall& torch) {
  return torch.common_hip_flags.value_or(
      Arguments{"-D__HIP_PLATFORM_AMD__=1", "-DUSE_ROCM=1", "-DHIPBLAS_V2", "-fPIC"});
}

std::vector<std::string> common_hipcc_flags(const TorchInstall& torch) {
  return torch.common_hipcc_flags.value_or(Arguments{"-DCUDA_HAS_FP16=1", "-D__HIP_NO_HALF_OPERATORS__=1",
                                                     "-D__HIP_NO_HALF_CONVERSIONS__=1",
                                                     "-DHIP_ENABLE_WARP_SYNC_BUILTINS=1"});
}

}  // namespace fatwood
