#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/path.h"
#include "frontend/kernel_repo/job.h"
#include "frontend/kernel_repo/manifest.h"
#include "sdk/caller.h"
#include "sdk/linking.h"

namespace fatwood::kernels {

// What a backend adds to a build.
struct Backend {
  Arguments defines;
  std::vector<fs::path> headers;
  std::vector<fs::path> library_roots;  // besides the headers
  std::string gpu;                      // as for link_torch_target
  std::function<void(Request&, RunPath)> link = [](Request&, RunPath) {};
  Language device_language = Language::cxx;
  Arguments device_compiler;
  Arguments device_flags;

  // Narrows a table's targets and flags to those that are built. False if the table is left out.
  std::function<bool(SourceTable&)> adapt = [](SourceTable&) { return true; };
};

// The name of the backend to build: the job's, else torch's own if the repo has it, else "cpu".
// Throws Error(bad_value).
[[nodiscard]] std::string choose_backend(const Manifest& manifest, const Job& job, const Caller& caller);

// Throws Error(bad_value), NoToolkit or NoArchitecture.
[[nodiscard]] Backend describe_backend(const std::string& name, const Manifest& manifest, const Job& job,
                                       const Caller& caller);

// Throws Error(bad_value) if a release of `what` is outside the bounds.
void require_within(const Bounds& bounds, const Release& release, std::string_view what);

}  // namespace fatwood::kernels
