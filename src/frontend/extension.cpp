#include "frontend/extension.h"

#include "base/error.h"
#include "base/files.h"
#include "frontend/architectures.h"
#include "frontend/build_folder.h"

namespace fatwood::frontend {
namespace {

Request prepare(const TorchCall& call, const Caller& caller, const BuildOptions& options) {
  try {
    Request request = make_request(call, caller);
    make_folders(call.build_directory);
    write_generated_files(request.generated);
    return request;
  } catch (const Error& error) {
    report_failure(call.name, options, error.what(), 0);
    throw;
  }
}

BuildResult build_or_advise(const Request& request, const BuildOptions& options) {
  try {
    return build(request, options);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::build_failed) throw_if_architecture_refused(error.what(), request);
    throw;
  }
}

Extension hand_over(const TorchCall& call, const std::string& module_name, const BuildResult& result) {
  const fs::path visible = call.build_directory / (call.standalone ? module_name : module_name + ".so");
  return {.version = {module_name, result.digest.hex()},
          .visible = visible,
          .loadable = deliver(result, visible),
          .registrations = find_registrations(MappedFile(result.artifact).text())};
}

}  // namespace

Extension build_extension(const TorchCall& call, const Caller& caller, const BuildOptions& options,
                          const std::vector<Version>& loaded, const std::string& unused_name) {
  Request request = prepare(call, caller, options);
  for (const Version& version : loaded) {
    rename_module(request, version.module_name);
    if (const auto result = find_fresh(request, options); result && result->digest.hex() == version.digest) {
      report(call.name, options, *result);
      return hand_over(call, version.module_name, *result);
    }
  }
  rename_module(request, unused_name);
  return hand_over(call, unused_name, build_or_advise(request, options));
}

}  // namespace fatwood::frontend
