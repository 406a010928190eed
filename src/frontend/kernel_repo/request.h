#pragma once

#include <string>
#include <vector>

#include "frontend/kernel_repo/job.h"
#include "frontend/kernel_repo/manifest.h"
#include "sdk/caller.h"
#include "toolchain/probe.h"

namespace fatwood::kernels {

struct KernelRequest {
  Request request;  // its generated file is registration.h, which must be written before it is built
  Texts architectures;
  std::vector<fs::path> listed_files;  // absolute; headers too
  std::vector<fs::path> include_paths;
};

// The commands that kernel-builder's generated build would run, with a module's name that is yet to be changed.
// Throws Error.
[[nodiscard]] KernelRequest make_kernel_request(const Manifest& manifest, const std::string& backend_name,
                                                const Job& job, const Caller& caller, const Prober& prober);

// The folder for all that is made of this kernel outside its repo.
[[nodiscard]] fs::path work_folder(const Manifest& manifest, const Job& job);

}  // namespace fatwood::kernels
