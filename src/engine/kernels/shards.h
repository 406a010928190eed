#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/kernels/kernel_compiler.h"
#include "toolchain/nvcc/shard_steps.h"

namespace fatwood {

// Fat binaries in the workspace.
struct Assembled {
  std::vector<Shard> shards;
  bool has_variables = true;  // whether the first has them
  Compiled compiled;
};

// These two return nothing if a hook has withheld a file.

// All kernels, apart if they can be, and with the reason in the unit's report if not. `whole` are the hooks for that.
[[nodiscard]] std::optional<Assembled> assemble_all(const StepContext& context, const StepHooks& whole,
                                                    std::span<const DeviceCode> architectures,
                                                    const Cancellation& cancellation);

// Each of these kernels in a module of its own. Also nothing if one shares anything with others.
[[nodiscard]] std::optional<Assembled> assemble_alone(const StepContext& context,
                                                      std::span<const DeviceCode> architectures,
                                                      std::span<const std::string> symbols,
                                                      const Cancellation& cancellation);

}  // namespace fatwood
