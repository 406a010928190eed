#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/path.h"

namespace fatwood {

// What only the running interpreter knows about itself and its torch.
struct TorchInstall {
  fs::path package;             // the folder of torch/__init__.py
  std::pair<int, int> release;  // such as {2, 11}
  std::string cuda_version;     // such as "13.0"; empty for a torch built without CUDA
  fs::path python_headers;
  fs::path python_prefix;

  // The globals of torch.utils.cpp_extension that projects edit. Absent until that module is imported.
  std::optional<std::vector<std::string>> common_nvcc_flags;
  std::optional<fs::path> cuda_home;
  std::optional<fs::path> cudnn_home;
  std::optional<std::vector<std::string>> common_hip_flags;
  std::optional<std::vector<std::string>> common_hipcc_flags;
  std::optional<fs::path> rocm_home;

  std::string hip_version;  // empty unless torch was built for ROCm

  // What an old torch was built with: libstdc++'s new strings, and pybind11's macros with their values.
  bool cxx11_abi = true;
  std::vector<std::pair<std::string, std::string>> pybind11_abi;

  bool windows = false;
  fs::path python_libraries;  // which only Windows links
};

}  // namespace fatwood
