#include "base/text.h"
#include "frontend/torch/common_flags.h"
#include "frontend/torch/platforms.h"
#include "sdk/linking.h"
#include "sdk/visual_studio/msvc_flags.h"
#include "sdk/visual_studio/visual_studio.h"

namespace fatwood {
void add_for_windows_torch(Request& request, const TorchCall& call, const TorchLayout& layout, const Caller& caller) {
  const bool with_cuda = is_for_gpu(call, caller.torch);
  const bool runs_nvcc = with_cuda && has_device_source(call, caller.torch);
  std::optional<CudaSdk> cuda;
  if (with_cuda) use_cuda(request, cuda.emplace(find_cuda_for_extension(caller, runs_nvcc)));
  request.cxx = msvc_compiler(caller.environment);
  Arguments common = common_flags(call, layout, {});
  for (const fs::path& folder : library_headers(layout, cuda, caller)) common.push_back("-I" + folder.native());

  Arguments for_host = common;
  for_host.push_back(replace_all(layout.standard_flag, "-std=", "/std:"));
  append(for_host, windows_flag_words(call.cflags));
  append(for_host, common_msvc_flags());
  Arguments for_device = common_msvc_flags_for_nvcc();
  if (runs_nvcc) {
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
  request.link_flags = windows_flag_words(call.ldflags);
  link_torch_on_windows(request, layout, caller.torch, cuda);
}

}  // namespace fatwood
