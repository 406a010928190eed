// Registers a file's kernels with the modules that have them. It includes nothing, so that it compiles at once.

#pragma once

#include "runtime/modules.h"

namespace fatwood::runtime {

struct ShardedKernel {
  const char* name = nullptr;
  unsigned shard = 0;
  const void* host = nullptr;  // null if only the devices have it
};

// The kernels are sorted by name, and an empty one ends them. This is called with `all`, and through that again with
// each kernel and variable.
template <unsigned shards, unsigned count>
static void register_shards(const Fatbin (&fatbins)[shards], ShardedKernel (&kernels)[count],  // NOLINT(*-c-arrays)
                            RegisterAll all, const void* host, const char* name) {
  for (unsigned low = 0, high = count - 1; name != nullptr && low < high;) {
    const unsigned middle = (low + high) / 2;
    const int order = __builtin_strcmp(name, kernels[middle].name);
    if (order == 0) kernels[middle].host = host;
    if (order <= 0) high = middle;
    if (order >= 0) low = middle + 1;
  }
  if (all == nullptr) return;
  all(nullptr);
  for (unsigned shard = 0; shard < shards; ++shard) {
    void** module = __cudaRegisterFatBinary(&fatbins[shard]);
    for (const ShardedKernel& kernel : kernels) {
      if (kernel.shard == shard && kernel.host != nullptr) add_kernel(module, kernel.host, kernel.name);
    }
    if (shard == 0) all(module);
    complete(module);
  }
}

}  // namespace fatwood::runtime
