#pragma once

#include <compare>
#include <functional>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "plan/request.h"
#include "sdk/cuda/target.h"

namespace fatwood {

struct Capability {
  int major = 0;
  int minor = 0;

  friend auto operator<=>(const Capability&, const Capability&) = default;
};

// Asked only when nothing else names an architecture, because the answer costs the start of the CUDA driver.
using VisibleGpus = std::function<std::vector<Capability>()>;

// No flag, variable or GPU says what to build for.
class NoArchitecture : public Error {
 public:
  NoArchitecture();
  explicit NoArchitecture(const std::string& message) : Error(ErrorKind::bad_value, message) {}
};

// Those of TORCH_CUDA_ARCH_LIST, else those of the visible GPUs. Throws as architecture_flags does.
[[nodiscard]] CudaTargets wanted_architectures(const Environment& environment, const VisibleGpus& visible_gpus);

// The -gencode flags to add to a module's own nvcc flags: none if those name an architecture, else those for
// TORCH_CUDA_ARCH_LIST, else those for the visible GPUs. Throws Error(bad_value) or NoArchitecture.
//
// Any well-formed number passes. Only nvcc knows which it supports, and an unchanged load must not start it.
[[nodiscard]] Arguments architecture_flags(const Arguments& own_flags, const Environment& environment,
                                           const VisibleGpus& visible_gpus);

// Given the output of a failed build: if nvcc refused an item of TORCH_CUDA_ARCH_LIST, throws Error(bad_value) with
// those that it supports.
void throw_if_architecture_refused(std::string_view output, const Request& request);

// For those without torch. Starts a process. Throws NoArchitecture if there is none.
[[nodiscard]] std::vector<Capability> ask_driver_for_gpus(const Environment& environment);

// Puts names such as sm_90a or 9.0a, if there are any, in the place of TORCH_CUDA_ARCH_LIST. Throws Error(bad_value).
[[nodiscard]] Environment with_architectures(Environment environment, const Arguments& names);

}  // namespace fatwood
