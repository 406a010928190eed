#pragma once

#include "frontend/torch/call.h"
#include "sdk/caller.h"
#include "sdk/torch/torch.h"

// Each gives a request that has its sources the tools and flags that this kind of torch would. CUDA's serves the CPU
// too.
namespace fatwood {

void add_for_cuda_torch(Request& request, const TorchCall& call, const TorchLayout& layout, const Caller& caller);
void add_for_rocm_torch(Request& request, const TorchCall& call, const TorchLayout& layout, const Caller& caller);
void add_for_windows_torch(Request& request, const TorchCall& call, const TorchLayout& layout, const Caller& caller);

}  // namespace fatwood
