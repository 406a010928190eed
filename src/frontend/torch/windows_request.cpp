#include "base/text.h"
#include "frontend/input/flags.h"
#include "frontend/torch/common_flags.h"
#include "frontend/torch/platforms.h"
#include "frontend/windows/msvc_flags.h"
#include "frontend/windows/visual_studio.h"

namespace fatwood::frontend {
namespace {

Arguments windows_link_flags(const TorchCall& call, const TorchLayout& layout, const std::optional<Cuda>& cuda,
                             const TorchInstall& torch) {
  Arguments flags = windows_flag_words(call.ldflags);
  append(flags, cuda ? Arguments{"c10.lib", "c10_cuda.lib", "torch_cpu.lib", "torch_cuda.lib",
                                 std::string(torch_cuda_anchor), "torch.lib"}
                     : Arguments{"c10.lib", "torch_cpu.lib", "torch.lib"});
  for (const fs::path& folder : layout.libraries) flags.push_back("/LIBPATH:" + folder.native());
  if (!call.standalone) append(flags, {"torch_python.lib", "/LIBPATH:" + torch.python_libraries.native()});
  if (cuda) append(flags, {"/LIBPATH:" + cuda->toolkit.libraries.native(), "cudart.lib"});
  if (cuda && cuda->cudnn_home) flags.push_back("/LIBPATH:" + (*cuda->cudnn_home / "lib/x64").native());
  return flags;
}

}  // namespace

void add_for_windows_torch(Request& request, const TorchCall& call, const TorchLayout& layout, const Caller& caller) {
  const bool with_cuda = is_for_gpu(call, caller.torch);
  const bool runs_nvcc = with_cuda && has_device_source(call, caller.torch);
  if (runs_nvcc) request.nvcc = tool_words(caller.environment, "PYTORCH_NVCC");
  std::optional<Cuda> cuda;
  if (with_cuda) cuda = find_cuda(caller, runs_nvcc && request.nvcc.empty());
  request.cxx = msvc_compiler(caller.environment);
  Arguments common = common_flags(call, layout, {});
  for (const fs::path& folder : library_headers(layout, cuda, caller)) common.push_back("-I" + folder.native());

  Arguments for_host = common;
  for_host.push_back(replace_all(layout.standard_flag, "-std=", "/std:"));
  append(for_host, windows_flag_words(call.cflags));
  append(for_host, common_msvc_flags());
  Arguments for_device = common_msvc_flags_for_nvcc();
  if (runs_nvcc) {
    if (request.nvcc.empty()) request.nvcc = {cuda->toolkit.nvcc()};
    const Arguments own = windows_flag_words(call.cuda_cflags);
    append(for_device, common);
    append(for_device, windows_flag_words(common_nvcc_flags(caller.torch)));
    append(for_device, architecture_flags(own, caller.environment, caller.visible_gpus));
    for_device.push_back(layout.standard_flag);
    append(for_device, own);
  }
  for (Source& source : request.sources) {
    if (runs_nvcc && is_device_source(source.path, caller.torch)) source.language = Language::cuda;
    source.flags = source.language == Language::cuda ? for_device : for_host;
  }
  request.link_flags = windows_link_flags(call, layout, cuda, caller.torch);
}

}  // namespace fatwood::frontend
