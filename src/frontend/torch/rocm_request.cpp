#include <algorithm>

#include "frontend/torch/common_flags.h"
#include "frontend/torch/platforms.h"
#include "sdk/linking.h"
#include "sdk/rocm/architectures.h"

namespace fatwood {
namespace {

Arguments hipcc_flags(const TorchCall& call, const Arguments& common, const std::string& standard_flag,
                      const Caller& caller) {
  const Arguments for_all = words_for(call, caller, call.cflags);
  const Arguments own = words_for(call, caller, call.cuda_cflags);
  Arguments flags = {"-DWITH_HIP"};
  append(flags, common);
  append(flags, for_all);
  append(flags, words_for(call, caller, common_hip_flags(caller.torch)));
  append(flags, words_for(call, caller, common_hipcc_flags(caller.torch)));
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
  std::optional<RocmToolkit> rocm;
  try {
    rocm = find_rocm_for_torch(caller.torch, caller.environment, runs_hipcc);
  } catch (const NoToolkit&) {
    if (with_hip) throw;
  }
  if (runs_hipcc) request.hipcc = rocm->hipcc;

  std::vector<fs::path> folders = layout.headers;
  if (with_hip) folders.push_back(caller.torch.package / "include/THH");
  if (const auto headers = with_hip ? rocm->headers() : std::nullopt) folders.push_back(*headers);
  request.library_roots = folders;
  folders.push_back(caller.torch.python_headers);
  const Arguments common = common_flags(call, layout, folders);
  Arguments for_host = host_flags(call, common, layout, caller);
  if (rocm) append(for_host, words_for(call, caller, common_hip_flags(caller.torch)));
  const Arguments for_device = runs_hipcc ? hipcc_flags(call, common, layout.standard_flag, caller) : Arguments{};
  for (Source& source : request.sources) {
    if (runs_hipcc && is_device_source(source.path, caller.torch)) source.language = Language::hip;
    source.flags = source.language == Language::hip ? for_device : for_host;
  }
  request.link_flags = words_for(call, caller, call.ldflags);
  link_relocatable_hip(request, request.hipcc, for_device);
  link_torch(request, layout, with_hip ? "hip" : "");
  if (with_hip) link_rocm(request, *rocm, RunPath::for_wheels);
}

}  // namespace fatwood
