#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "sdk/cuda/architectures.h"
#include "sdk/torch/install.h"

namespace fatwood {

// The process that a call comes from.
struct Caller {
  TorchInstall torch;
  Environment environment;
  VisibleGpus visible_gpus;
  std::function<void(std::string_view)> warn;
  // For a machine that has no CUDA toolkit: the request is good for finding a stored build, and for nothing else.
  bool imagine_toolkit = false;

  // For a ROCm torch. The second runs torch's hipify on a file that is alone in a private folder, and returns the text.
  std::function<Arguments()> visible_amd_gpus;
  std::function<std::string(const fs::path& file)> hipify;
};

}  // namespace fatwood
