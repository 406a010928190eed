// Every function of CUDA's runtime that takes the address of a kernel or a variable. The link sends the library's calls
// here first. The types need only be passed as CUDA's are.

#pragma once

#include "runtime/lazy.h"

#pragma GCC visibility push(hidden)
namespace fatwood::runtime {

using Address = const void*;
using Size = std::size_t;

struct Dim3 {
  unsigned x, y, z;
};

inline Address kernel_of_node(Address parameters) {
  return parameters != nullptr ? *static_cast<const Address*>(parameters) : nullptr;
}

// A cudaGraphNodeParams has its type, which is 0 for a kernel, and after 16 bytes the parameters of that.
inline Address kernel_of_any_node(Address parameters) {
  const bool is_kernel = parameters != nullptr && *static_cast<const int*>(parameters) == 0;
  return is_kernel ? kernel_of_node(static_cast<const char*>(parameters) + 16) : nullptr;
}

}  // namespace fatwood::runtime
#pragma GCC visibility pop

// The real one is weak, as no release has them all.
#define FATWOOD_WRAP(name, parameters, arguments, needed)                               \
  extern "C" __attribute__((weak)) int __real_##name parameters;                        \
  extern "C" __attribute__((weak, visibility("hidden"))) int __wrap_##name parameters { \
    LazyFile::require(needed);                                                          \
    return __real_##name arguments;                                                     \
  }
// With its twin for per-thread default streams.
#define FATWOOD_WRAP_BOTH(name, twin, ...) FATWOOD_WRAP(name, __VA_ARGS__) FATWOOD_WRAP(name##twin, __VA_ARGS__)

namespace fatwood::runtime {

// NOLINTBEGIN(misc-definitions-in-headers, readability-identifier-length)
// clang-format off
FATWOOD_WRAP(__cudaGetKernel, (Address a, Address f), (a, f), f)
FATWOOD_WRAP(cudaGetKernel, (Address a, Address f), (a, f), f)
FATWOOD_WRAP(cudaGetFuncBySymbol, (Address a, Address f), (a, f), f)
FATWOOD_WRAP_BOTH(cudaLaunchKernel, _ptsz, (Address f, Dim3 a, Dim3 b, Address c, Size d, Address e), (f, a, b, c, d, e), f)
FATWOOD_WRAP_BOTH(cudaLaunchCooperativeKernel, _ptsz, (Address f, Dim3 a, Dim3 b, Address c, Size d, Address e), (f, a, b, c, d, e), f)
FATWOOD_WRAP_BOTH(cudaLaunchKernelExC, _ptsz, (Address a, Address f, Address b), (a, f, b), f)
FATWOOD_WRAP(cudaFuncGetAttributes, (Address a, Address f), (a, f), f)
FATWOOD_WRAP(cudaFuncGetName, (Address a, Address f), (a, f), f)
FATWOOD_WRAP(cudaFuncGetParamCount, (Address f, Address a), (f, a), f)
FATWOOD_WRAP(cudaFuncGetParamInfo, (Address f, Size a, Address b, Address c), (f, a, b, c), f)
FATWOOD_WRAP(cudaFuncSetAttribute, (Address f, int a, int b), (f, a, b), f)
FATWOOD_WRAP(cudaFuncSetCacheConfig, (Address f, int a), (f, a), f)
FATWOOD_WRAP(cudaFuncSetSharedMemConfig, (Address f, int a), (f, a), f)
FATWOOD_WRAP(cudaOccupancyAvailableDynamicSMemPerBlock, (Address a, Address f, int b, int c), (a, f, b, c), f)
FATWOOD_WRAP(cudaOccupancyMaxActiveBlocksPerMultiprocessor, (Address a, Address f, int b, Size c), (a, f, b, c), f)
FATWOOD_WRAP(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, (Address a, Address f, int b, Size c, unsigned d), (a, f, b, c, d), f)
FATWOOD_WRAP(cudaOccupancyMaxActiveClusters, (Address a, Address f, Address b), (a, f, b), f)
FATWOOD_WRAP(cudaOccupancyMaxPotentialClusterSize, (Address a, Address f, Address b), (a, f, b), f)

FATWOOD_WRAP(cudaGraphAddKernelNode, (Address a, Address b, Address c, Size d, Address p), (a, b, c, d, p), kernel_of_node(p))
FATWOOD_WRAP(cudaGraphKernelNodeSetParams, (Address a, Address p), (a, p), kernel_of_node(p))
FATWOOD_WRAP(cudaGraphExecKernelNodeSetParams, (Address a, Address b, Address p), (a, b, p), kernel_of_node(p))
FATWOOD_WRAP(cudaGraphNodeSetParams, (Address a, Address p), (a, p), kernel_of_any_node(p))
FATWOOD_WRAP(cudaGraphExecNodeSetParams, (Address a, Address b, Address p), (a, b, p), kernel_of_any_node(p))
#if FATWOOD_CUDA_MAJOR >= 13
FATWOOD_WRAP(cudaGraphAddNode, (Address a, Address b, Address c, Address d, Size e, Address p), (a, b, c, d, e, p), kernel_of_any_node(p))
#else
FATWOOD_WRAP(cudaGraphAddNode, (Address a, Address b, Address c, Size d, Address p), (a, b, c, d, p), kernel_of_any_node(p))
FATWOOD_WRAP(cudaGraphAddNode_v2, (Address a, Address b, Address c, Address d, Size e, Address p), (a, b, c, d, e, p), kernel_of_any_node(p))
#endif

FATWOOD_WRAP(cudaGetSymbolAddress, (Address a, Address v), (a, v), v)
FATWOOD_WRAP(cudaGetSymbolSize, (Address a, Address v), (a, v), v)
FATWOOD_WRAP_BOTH(cudaMemcpyToSymbol, _ptds, (Address v, Address a, Size b, Size c, int d), (v, a, b, c, d), v)
FATWOOD_WRAP_BOTH(cudaMemcpyFromSymbol, _ptds, (Address a, Address v, Size b, Size c, int d), (a, v, b, c, d), v)
FATWOOD_WRAP_BOTH(cudaMemcpyToSymbolAsync, _ptsz, (Address v, Address a, Size b, Size c, int d, Address e), (v, a, b, c, d, e), v)
FATWOOD_WRAP_BOTH(cudaMemcpyFromSymbolAsync, _ptsz, (Address a, Address v, Size b, Size c, int d, Address e), (a, v, b, c, d, e), v)
FATWOOD_WRAP(cudaGraphAddMemcpyNodeToSymbol, (Address a, Address b, Address c, Size d, Address v, Address e, Size g, Size h, int i), (a, b, c, d, v, e, g, h, i), v)
FATWOOD_WRAP(cudaGraphAddMemcpyNodeFromSymbol, (Address a, Address b, Address c, Size d, Address e, Address v, Size g, Size h, int i), (a, b, c, d, e, v, g, h, i), v)
FATWOOD_WRAP(cudaGraphMemcpyNodeSetParamsToSymbol, (Address a, Address v, Address b, Size c, Size d, int e), (a, v, b, c, d, e), v)
FATWOOD_WRAP(cudaGraphMemcpyNodeSetParamsFromSymbol, (Address a, Address b, Address v, Size c, Size d, int e), (a, b, v, c, d, e), v)
FATWOOD_WRAP(cudaGraphExecMemcpyNodeSetParamsToSymbol, (Address a, Address b, Address v, Address c, Size d, Size e, int g), (a, b, v, c, d, e, g), v)
FATWOOD_WRAP(cudaGraphExecMemcpyNodeSetParamsFromSymbol, (Address a, Address b, Address c, Address v, Size d, Size e, int g), (a, b, c, v, d, e, g), v)
// clang-format on
// NOLINTEND(misc-definitions-in-headers, readability-identifier-length)

}  // namespace fatwood::runtime
