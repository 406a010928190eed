#include "driver/building.h"

#include <fmt/format.h>

#include "base/files.h"
#include "engine/explain.h"
#include "sdk/cuda/architectures.h"
#include "sdk/mismatches.h"
#include "sdk/rocm/architectures.h"

namespace fatwood {

BuildResult build_or_advise(const Request& request, const BuildOptions& options, const TorchInstall* torch) {
  try {
    return build(request, options);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::build_failed) throw;
    throw_if_architecture_refused(error.what(), request);
    throw_if_amd_architecture_refused(error.what(), request);
    if (torch != nullptr) throw_if_cuda_majors_differ(error, request, *torch);
    throw;
  }
}

std::optional<BuildResult> build_if_still(std::string_view digest, const Request& request, const BuildOptions& options,
                                          const TorchInstall* torch) {
  BuildOptions only_looking = options;
  only_looking.rebuild = false;
  auto result = find_fresh(request, only_looking);
  // Only another build can tell whether one that was not kept is still the same.
  if (result ? result->digest.hex() != digest : !was_not_kept(request.name, options)) return std::nullopt;
  if (options.rebuild || !result) {
    result = build_or_advise(request, options, torch);
  } else {
    report(request.name, options, *result);
  }
  return result->digest.hex() == digest ? result : std::nullopt;
}

BuildResult build_into(const fs::path& output, Request request, const BuildOptions& options,
                       const TorchInstall* torch) {
  reporting_failure(request.name, options, [&] { make_folders(output.parent_path()); });
  const bool only_compiles = request.product == Product::object && request.sources.size() == 1;
  for (Source& source : request.sources) {
    if (!source.object.empty()) continue;
    source.object =
        only_compiles ? output.native() : fmt::format("{}-{}.o", output.native(), source.path.stem().native());
  }
  BuildResult result = build_or_advise(request, options, torch);
  if (!place(result, output)) {
    throw Error(ErrorKind::system,
                fmt::format("The folder {} cannot be written. Name another output.", output.parent_path().native()));
  }
  return result;
}

}  // namespace fatwood
