#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "frontend/architectures.h"
#include "frontend/torch_call.h"
#include "plan/request.h"

namespace fatwood::frontend {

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

// The request whose commands are those that torch would run. Starts no process and writes nothing.
// Throws Error(bad_value), Error(missing_file), NoToolkit or NoArchitecture.
[[nodiscard]] Request make_request(const TorchCall& call, const Caller& caller);

// Whether torch would translate the call's sources to HIP. make_request leaves that to hipify_request.
[[nodiscard]] bool needs_hipify(const TorchCall& call, const Caller& caller);

// Changes TORCH_EXTENSION_NAME in a result of make_request.
void rename_module(Request& request, const std::string& name);

}  // namespace fatwood::frontend
