#include <algorithm>

#include "base/text.h"
#include "frontend/torch/common_flags.h"
#include "frontend/torch/platforms.h"
#include "sdk/compilers.h"
#include "sdk/linking.h"

namespace fatwood {
namespace {

Arguments device_flags(const TorchCall& call, const Arguments& common, const TorchLayout& layout,
                       const Caller& caller) {
  const std::vector<std::string> defaults = common_nvcc_flags(caller.torch);
  const Arguments own = words_for(call, caller, call.cuda_cflags);

  Arguments flags = nvcc_host_flags(caller.environment);
  append(flags, common);
  append(flags, words_for(call, caller, defaults));
  append(flags, architecture_flags(own, caller.environment, caller.visible_gpus));
  append(flags, {"--compiler-options", "-fPIC"});
  append(flags, own);
  // torch looks at whole elements, so its standard overrides a "--std=c++14" that its headers would refuse.
  const auto names_standard = [](const std::string& flag) { return trim(flag).starts_with("-std="); };
  if (std::ranges::none_of(call.cuda_cflags, names_standard) && std::ranges::none_of(defaults, names_standard)) {
    flags.push_back(layout.standard_flag);
  }
  return flags;
}

}  // namespace

void add_for_cuda_torch(Request& request, const TorchCall& call, const TorchLayout& layout, const Caller& caller) {
  const bool with_cuda = is_for_gpu(call, caller.torch);
  const bool runs_nvcc = with_cuda && has_device_source(call, caller.torch);
  std::optional<CudaSdk> cuda;
  if (with_cuda) use_cuda(request, cuda.emplace(find_cuda_for_extension(caller, runs_nvcc)));

  const Arguments common = common_flags(call, layout, library_headers(layout, cuda, caller));
  const Arguments for_host = host_flags(call, common, layout, caller);
  const Arguments for_device = runs_nvcc ? device_flags(call, common, layout, caller) : Arguments{};
  for (Source& source : request.sources) {
    if (runs_nvcc && is_device_source(source.path, caller.torch)) source.language = Language::cuda;
    source.flags = source.language == Language::cuda ? for_device : for_host;
  }
  request.link_flags = words_for(call, caller, call.ldflags);
  link_torch(request, layout, cuda ? "cuda" : "");
  if (cuda) link_cuda(request, *cuda, RunPath::for_wheels);
}

}  // namespace fatwood
