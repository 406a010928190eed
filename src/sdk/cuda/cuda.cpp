#include "sdk/cuda/cuda.h"

#include "sdk/compilers.h"

namespace fatwood {
namespace {

CudaSdk with_compiler(const Environment& environment, bool runs_nvcc, Arguments nvcc,
                      const std::function<CudaToolkit(bool needs_nvcc)>& find_toolkit) {
  if (runs_nvcc && nvcc.empty()) nvcc = chosen_device_compiler(environment);
  const bool needs_nvcc = runs_nvcc && nvcc.empty();
  const CudaToolkit toolkit = find_toolkit(needs_nvcc);
  return {toolkit, needs_nvcc ? Arguments{toolkit.nvcc()} : nvcc};
}

}  // namespace

std::vector<fs::path> CudaSdk::headers() const {
  return {toolkit.headers, more_headers, cudnn_home ? *cudnn_home / "include" : fs::path()};
}

CudaSdk find_cuda(const TorchInstall& torch, const Environment& environment, bool runs_nvcc, Arguments nvcc) {
  return with_compiler(environment, runs_nvcc, std::move(nvcc),
                       [&](bool needs_nvcc) { return find_cuda_toolkit(torch, environment, needs_nvcc); });
}

CudaSdk find_cuda_for_extension(const Caller& caller, bool runs_nvcc) {
  const auto imagined = [](bool) { return CudaToolkit::at("/no-cuda-toolkit"); };
  CudaSdk cuda = caller.imagine_toolkit ? with_compiler(caller.environment, runs_nvcc, {}, imagined)
                                        : find_cuda(caller.torch, caller.environment, runs_nvcc);
  cuda.more_headers = variable(caller.environment, "CUDA_INC_PATH");
  cuda.cudnn_home = caller.torch.cudnn_home;
  for (const char* name : {"CUDNN_HOME", "CUDNN_PATH"}) {
    const std::string value = variable(caller.environment, name);
    if (!cuda.cudnn_home && !value.empty()) cuda.cudnn_home = value;
  }
  return cuda;
}

void use_cuda(Request& request, const CudaSdk& cuda) {
  request.nvcc = cuda.nvcc;
  request.library_roots.insert(request.library_roots.end(), {cuda.toolkit.headers, cuda.toolkit.target_headers()});
}

}  // namespace fatwood
