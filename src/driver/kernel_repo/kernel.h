#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/path.h"
#include "driver/extension/extension.h"
#include "engine/build.h"
#include "frontend/kernel_repo/job.h"
#include "frontend/kernel_repo/manifest.h"

namespace fatwood::kernels {

struct Kernel {
  std::string ops_name;
  std::string backend;
  fs::path folder;                   // the package
  std::optional<Extension> library;  // none for a Python-only repo
  Texts python_dependencies;
  bool needs_other_kernels = false;
};

// Builds a repo and writes its package: to build/<variant> in the repo if the job is for staging, and otherwise to a
// folder of its own, which never changes. `loaded` has the digest of each library that this process has, by ops name.
// Failures are reported too. Throws Error.
[[nodiscard]] Kernel build_kernel(const Job& job, const Caller& caller, const BuildOptions& options,
                                  const std::map<std::string, std::string>& loaded);

}  // namespace fatwood::kernels
