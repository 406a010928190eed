#include <algorithm>

#include "frontend/input/flags.h"
#include "frontend/toolkits/amd_architectures.h"
#include "frontend/torch/common_flags.h"
#include "frontend/torch/platforms.h"

namespace fatwood::frontend {
namespace {

Arguments common_hip_flags(const TorchCall& call, const Caller& caller) {
  return words_for(call, caller,
                   caller.torch.common_hip_flags.value_or(
                       Arguments{"-D__HIP_PLATFORM_AMD__=1", "-DUSE_ROCM=1", "-DHIPBLAS_V2", "-fPIC"}));
}

Arguments hipcc_flags(const TorchCall& call, const Arguments& common, const std::string& standard_flag,
                      const Caller& caller) {
  const Arguments for_all = words_for(call, caller, call.cflags);
  const Arguments own = words_for(call, caller, call.cuda_cflags);
  Arguments flags = {"-DWITH_HIP"};
  append(flags, common);
  append(flags, for_all);
  append(flags, common_hip_flags(call, caller));
  append(flags, words_for(call, caller,
                          caller.torch.common_hipcc_flags.value_or(
                              Arguments{"-DCUDA_HAS_FP16=1", "-D__HIP_NO_HALF_OPERATORS__=1",
                                        "-D__HIP_NO_HALF_CONVERSIONS__=1", "-DHIP_ENABLE_WARP_SYNC_BUILTINS=1"})));
  flags.push_back(standard_flag);
  // As in torch, architectures in extra_cuda_cflags come on top of the usual ones.
  if (!names_amd_architecture(flags)) {
    try {
      append(flags, offload_flags(amd_architectures({}, caller.environment, caller.visible_amd_gpus)));
    } catch (const NoArchitecture&) {
      if (!names_amd_architecture(own)) throw;
    }
  }
  if (std::ranges::none_of(flags, [](const std::string& flag) { return flag.ends_with("gpu-rdc"); })) {
    flags.emplace_back("-fno-gpu-rdc");
  }
  append(flags, own);
  return without_native_offload(flags, caller.visible_amd_gpus);
}

}  // namespace

void add_for_rocm_torch(Request& request, const TorchCall& call, const TorchLayout& layout, const Caller& caller) {
  const bool with_hip = is_for_gpu(call, caller.torch);
  const bool runs_hipcc = with_hip && has_device_source(call, caller.torch);
  if (runs_hipcc) request.hipcc = tool_words(caller.environment, "PYTORCH_NVCC");
  std::optional<RocmToolkit> rocm;
  try {
    rocm = find_rocm_toolkit(caller.torch, caller.environment, runs_hipcc && request.hipcc.empty());
  } catch (const NoToolkit&) {
    if (with_hip) throw;
  }
  if (runs_hipcc && request.hipcc.empty()) request.hipcc = rocm->hipcc;

  std::vector<fs::path> folders = layout.headers;
  if (with_hip) folders.push_back(caller.torch.package / "include/THH");
  if (const auto headers = with_hip ? rocm->headers() : std::nullopt) folders.push_back(*headers);
  request.library_roots = folders;
  folders.push_back(caller.torch.python_headers);
  const Arguments common = common_flags(call, layout, folders);
  Arguments for_host = host_flags(call, common, layout, caller);
  if (rocm) append(for_host, common_hip_flags(call, caller));
  const Arguments for_device = runs_hipcc ? hipcc_flags(call, common, layout.standard_flag, caller) : Arguments{};
  for (Source& source : request.sources) {
    if (runs_hipcc && is_device_source(source.path, caller.torch)) source.language = Language::hip;
    source.flags = source.language == Language::hip ? for_device : for_host;
  }
  request.link_flags = torch_link_flags(call, layout, caller, with_hip ? "hip" : "");
  if (!with_hip) return;
  append(request.link_flags, {"-L" + rocm->libraries().native(), "-lamdhip64"});
  use_versioned_libraries(request.link_flags, *rocm, call.build_directory);
}

}  // namespace fatwood::frontend
