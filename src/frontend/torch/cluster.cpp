#include "frontend/torch/cluster.h"

#include "build/sharing/exchange.h"
#include "frontend/hipify/hipify.h"

namespace fatwood::frontend {

std::vector<std::string> describe_compilers(const TorchCall& call, const Caller& caller, const BuildOptions& options) {
  const Request request = make_request(call, caller);
  return fatwood::describe_compilers(request, options);
}

std::string export_extension(const TorchCall& call, const Caller& caller, const BuildOptions& options) {
  Request request = make_request(call, caller);
  if (needs_hipify(call, caller)) hipify_request(request, call.include_paths, caller, options);
  return bundle_of(request, options);
}

}  // namespace fatwood::frontend
