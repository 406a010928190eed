#include "frontend/kernel_repo/backend.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "sdk/compilers.h"
#include "sdk/rocm/architectures.h"

namespace fatwood::kernels {
namespace {

CudaTargets wanted_cuda_targets(const Job& job, const Caller& caller, const Release& toolkit) {
  if (job.architectures.empty() && job.for_staging) return published_targets(toolkit);
  return wanted_architectures(with_architectures(caller.environment, job.architectures), caller.visible_gpus);
}

Backend cuda_backend(const Manifest& manifest, const Job& job, const Caller& caller) {
  const CudaSdk cuda = find_cuda(caller.torch, caller.environment, true);
  const CudaToolkit& toolkit = cuda.toolkit;
  const Release release = release_of(toolkit).value_or(parse_release(caller.torch.cuda_version).value_or(Release()));
  require_within(manifest.cuda, release, "CUDA");

  Backend backend{.defines = {"-DCUDA_KERNEL", "-DUSE_CUDA=1"},
                  .headers = {toolkit.headers},
                  .library_roots = {toolkit.target_headers()},
                  .gpu = "cuda",
                  .device_language = Language::cuda,
                  .device_compiler = cuda.nvcc,
                  .device_flags = {"--expt-relaxed-constexpr", "--expt-extended-lambda", "-DENABLE_FP8",
                                   "-DONNX_NAMESPACE=onnx_c2"}};
  if (!caller.torch.windows) append(backend.device_flags, nvcc_host_flags(caller.environment));
  backend.link = [cuda](Request& request, RunPath run_path) {
    link_cuda(request, cuda, run_path, libraries_on_demand(cuda.toolkit));
  };
  backend.adapt = [release, wanted = wanted_cuda_targets(job, caller, release)](SourceTable& table) {
    if (table.least_cuda > release) return false;
    table.cuda_targets = choose_targets(table.cuda_targets, wanted, release);
    if (table.cuda_targets.empty()) {
      throw Error(ErrorKind::bad_value,
                  fmt::format("{} has no cuda-capabilities that CUDA {} can build for. Use another toolkit.",
                              table.place, to_string(release)));
    }
    table.rocm_targets.clear();
    std::erase_if(table.device_flags, [&](const std::string& flag) {
      return release < Release(12, 8) && flag.starts_with("-static-global-template-stub");
    });
    return true;
  };
  return backend;
}

Backend rocm_backend(const Job& job, const Caller& caller) {
  const auto toolkit = find_rocm_for_torch(caller.torch, caller.environment, true);
  Backend backend{.defines = {"-DROCM_KERNEL", "-DUSE_ROCM=1", "-D__HIP_PLATFORM_AMD__=1", "-DHIPBLAS_V2"},
                  .gpu = "hip",
                  .device_language = Language::hip,
                  .device_compiler = toolkit.hipcc,
                  .device_flags = {"-fno-gpu-rdc"}};
  if (const auto headers = toolkit.headers()) backend.headers.push_back(*headers);
  backend.link = [toolkit](Request& request, RunPath run_path) {
    link_rocm(request, toolkit, run_path, libraries_on_demand(toolkit));
  };
  const Texts wanted = job.architectures.empty() && job.for_staging
                           ? Texts()
                           : amd_architectures(job.architectures, caller.environment, caller.visible_amd_gpus);
  backend.adapt = [wanted](SourceTable& table) {
    table.rocm_targets = choose_rocm_targets(table.rocm_targets, wanted);
    table.cuda_targets.clear();
    return true;
  };
  return backend;
}

bool has_gpu_in_view(const Job& job, const Caller& caller, bool amd) {
  if (!job.architectures.empty()) return true;
  const std::string list = variable(caller.environment, amd ? "PYTORCH_ROCM_ARCH" : "TORCH_CUDA_ARCH_LIST");
  if (!list.empty() && list != "native") return true;
  return amd ? !caller.visible_amd_gpus().empty() : !caller.visible_gpus().empty();
}

}  // namespace

std::string choose_backend(const Manifest& manifest, const Job& job, const Caller& caller) {
  const bool amd = !caller.torch.hip_version.empty();
  const std::string own = amd ? "rocm" : caller.torch.cuda_version.empty() ? "cpu" : "cuda";
  const auto is_offered = [&](const std::string& name) {
    return manifest.backends.empty() || std::ranges::count(manifest.backends, name) > 0;
  };
  std::string chosen = job.backend.empty() ? own : job.backend;
  if (chosen != own && chosen != "cpu") {
    throw Error(ErrorKind::bad_value,
                fmt::format("This torch cannot load the backend '{}'. Ask for {}, or install another build of torch.",
                            chosen, own == "cpu" ? "'cpu'" : fmt::format("'{}' or 'cpu'", own)));
  }
  if (job.backend.empty() && own != "cpu" && is_offered("cpu")) {
    const bool needs_gpu = !job.for_staging && !manifest.python_only;
    if (!is_offered(own) || (needs_gpu && !has_gpu_in_view(job, caller, amd))) chosen = "cpu";
  }
  if (!is_offered(chosen)) {
    throw Error(ErrorKind::bad_value,
                fmt::format("The kernel '{}' has no {} backend: its build.toml has {}. Use a torch for one of those.",
                            manifest.name, chosen, fmt::join(manifest.backends, ", ")));
  }
  return chosen;
}

Backend describe_backend(const std::string& name, const Manifest& manifest, const Job& job, const Caller& caller) {
  if (name == "cuda") return cuda_backend(manifest, job, caller);
  if (name == "rocm") return rocm_backend(job, caller);
  return {.defines = {"-DCPU_KERNEL"}};
}

void require_within(const Bounds& bounds, const Release& release, std::string_view what) {
  const bool too_old = bounds.least && release < *bounds.least;
  if (!too_old && !(bounds.most && release > *bounds.most)) return;
  throw Error(
      ErrorKind::bad_value,
      fmt::format("build.toml asks for {0} {1} or {2}, but this is {0} {3}. Install such a release.", what,
                  to_string(too_old ? *bounds.least : *bounds.most), too_old ? "newer" : "older", to_string(release)));
}

}  // namespace fatwood::kernels
