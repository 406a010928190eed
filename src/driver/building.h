#pragma once

#include <optional>
#include <string_view>

#include "base/error.h"
#include "engine/build.h"
#include "sdk/torch/install.h"

// The way from a request to a library, for every front end. `torch` is the one that the request builds against, if any.
namespace fatwood {

// Runs what comes before a build, such as making its request. A failure is reported as one of the build.
template <typename Work>
auto reporting_failure(std::string_view name, const BuildOptions& options, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    report_failure(name, options, error.what(), 0);
    throw;
  }
}

// As build, but an architecture that the compiler refuses is an Error(bad_value) that lists those it has, and a toolkit
// that does not go with the torch is named.
[[nodiscard]] BuildResult build_or_advise(const Request& request, const BuildOptions& options,
                                          const TorchInstall* torch = nullptr);

// The request's product if that is still the one with this digest. Compiles only under FATWOOD_REBUILD.
[[nodiscard]] std::optional<BuildResult> build_if_still(std::string_view digest, const Request& request,
                                                        const BuildOptions& options, const TorchInstall* torch);

// Builds, and makes the product appear at `output` by rename. Side outputs lie beside it, named as GCC names them.
BuildResult build_into(const fs::path& output, Request request, const BuildOptions& options,
                       const TorchInstall* torch = nullptr);

}  // namespace fatwood
