#pragma once

#include <string>
#include <vector>

#include "base/path.h"
#include "base/process.h"

namespace fatwood::kernels {

// One call of load_kernel or stage_kernel. Paths are absolute, and flags are shell text, as for load.
struct Job {
  fs::path repo;
  bool for_staging = false;
  std::string backend;                     // empty for the one that suits this torch
  std::vector<std::string> architectures;  // empty for the local GPUs, or for all of the repo's if it is staged

  std::vector<std::string> cflags;
  std::vector<std::string> device_flags;
  std::vector<std::string> ldflags;
  std::vector<fs::path> include_paths;
  std::vector<std::string> libraries;  // bare names, such as cublas

  fs::path build_root;                // gains a folder for the kernel
  std::vector<fs::path> python_path;  // where packages are installed
};

}  // namespace fatwood::kernels
