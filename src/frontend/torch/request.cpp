#include "frontend/torch/request.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
#include "frontend/torch/common_flags.h"
#include "frontend/torch/inline_sources.h"
#include "frontend/torch/platforms.h"
#include "sdk/compilers.h"
#include "sdk/torch/torch.h"

namespace fatwood {
namespace {

void check_name(const std::string& name) {
  if (name.empty() || name.find_first_of(std::string_view("/\\\0", 3)) != std::string::npos) {
    throw Error(ErrorKind::bad_value,
                fmt::format("'{}' cannot be an extension's name. Use letters, digits and underscores.", name));
  }
}

}  // namespace

Request make_request(const TorchCall& call, const Caller& caller) {
  check_name(call.name);
  std::ranges::for_each(call.sources, require_source);
  Request request{.name = call.name,
                  .product = call.standalone ? Product::program : Product::shared_library,
                  .cxx = cxx_command(caller.environment),
                  .working_directory = call.build_directory,
                  .environment = caller.environment};
  if (call.inline_sources) request.generated = generate_files(*call.inline_sources, call.build_directory);
  for (const fs::path& path : call.sources) request.sources.push_back({path});
  for (const GeneratedFile& file : request.generated) request.sources.push_back({file.path});

  const TorchLayout layout = find_layout(caller.torch);
  request.library_roots = layout.headers;
  if (caller.torch.windows) {
    add_for_windows_torch(request, call, layout, caller);
  } else {
    (caller.torch.hip_version.empty() ? add_for_cuda_torch : add_for_rocm_torch)(request, call, layout, caller);
  }
  if (!call.standalone && !caller.torch.windows && !request.nvcc.empty()) request.lazy_compiler = call.lazy_compiler;
  if (layout.needs_cxx20) replace_refused_standard(request, caller.warn);
  return request;
}

bool needs_hipify(const TorchCall& call, const Caller& caller) {
  const auto names_cudnn = [](const std::string& flag) { return contains(flag, "cudnn"); };
  return !caller.torch.hip_version.empty() &&
         (is_for_gpu(call, caller.torch) || std::ranges::any_of(call.ldflags, names_cudnn));
}

}  // namespace fatwood
