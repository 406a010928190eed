#include "frontend/torch_hip_flags.h"

#include <algorithm>

#include "base/text.h"
#include "frontend/amd_architectures.h"
#include "frontend/flags.h"

namespace fatwood::frontend {

Arguments common_hip_flags(const TorchInstall& torch) {
  return flag_words(
      torch.common_hip_flags.value_or(Arguments{"-D__HIP_PLATFORM_AMD__=1", "-DUSE_ROCM=1", "-DHIPBLAS_V2", "-fPIC"}));
}

Arguments hipcc_flags(const TorchCall& call, const Arguments& common, const std::string& standard_flag,
                      const Caller& caller) {
  const Arguments for_all = flag_words(call.cflags);
  const Arguments own = flag_words(call.cuda_cflags);
  Arguments flags = {"-DWITH_HIP"};
  append(flags, common);
  append(flags, for_all);
  append(flags, common_hip_flags(caller.torch));
  append(flags, flag_words(caller.torch.common_hipcc_flags.value_or(
                    Arguments{"-DCUDA_HAS_FP16=1", "-D__HIP_NO_HALF_OPERATORS__=1", "-D__HIP_NO_HALF_CONVERSIONS__=1",
                              "-DHIP_ENABLE_WARP_SYNC_BUILTINS=1"})));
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

}  // namespace fatwood::frontend
