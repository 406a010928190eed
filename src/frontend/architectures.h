#pragma once

#include <compare>
#include <functional>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "plan/request.h"

namespace fatwood::frontend {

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

// Those of TORCH_CUDA_ARCH_LIST, else those of the visible GPUs, as in "9.0+PTX". Throws as the next does.
[[nodiscard]] Arguments wanted_architectures(const Environment& environment, const VisibleGpus& visible_gpus);

// Whether a word of nvcc's flags is, or starts, an option such as -gencode.
[[nodiscard]] bool names_architecture(std::string_view word);

// The -gencode flags to add to a module's own nvcc flags: none if those name an architecture, else those for
// TORCH_CUDA_ARCH_LIST, else those for the visible GPUs. Throws Error(bad_value) or NoArchitecture.
//
// Any well-formed number passes. Only nvcc knows which it supports, and an unchanged load must not start it.
[[nodiscard]] Arguments architecture_flags(const Arguments& own_flags, const Environment& environment,
                                           const VisibleGpus& visible_gpus);

// Given the output of a failed build: if nvcc refused an item of TORCH_CUDA_ARCH_LIST, throws Error(bad_value) with
// those that it supports.
void throw_if_architecture_refused(std::string_view output, const Request& request);

}  // namespace fatwood::frontend
