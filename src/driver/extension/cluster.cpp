#include "driver/extension/cluster.h"

#include "engine/exchange.h"
#include "hipify/hipify.h"

namespace fatwood {

std::vector<std::string> describe_extension_compilers(const TorchCall& call, const Caller& caller,
                                                      const BuildOptions& options) {
  const Request request = make_request(call, caller);
  return describe_compilers(request, options);
}

std::string export_extension(const TorchCall& call, const Caller& caller, const BuildOptions& options) {
  Request request = make_request(call, caller);
  if (needs_hipify(call, caller))
    hipify_request(request, call.include_paths, caller, Store(options.store), Cancellation(options.interrupted));
  return bundle_of(request, options);
}

}  // namespace fatwood
