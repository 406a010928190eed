#include "kernels/backend.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "frontend/input/flags.h"
#include "frontend/toolkits/amd_architectures.h"
#include "frontend/toolkits/cuda_toolkit.h"
#include "frontend/toolkits/rocm_toolkit.h"

namespace fatwood::kernels {
namespace {

using frontend::Caller;
using frontend::Release;

// Offers the linker each library that the folder has. It keeps those which an undefined symbol calls for.
Arguments libraries_on_demand(const fs::path& folder, const Texts& names) {
  std::vector<std::string> files;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) files.push_back(entry.path().filename());
  std::ranges::sort(files);
  Arguments flags;
  for (const std::string& name : names) {
    // Windows links only what is called anyway.
    if (std::ranges::binary_search(files, name + ".lib")) flags.push_back("-l" + name);
    // pip's wheels have only the versioned name.
    const std::string stem = fmt::format("lib{}.so", name);
    const auto found = std::ranges::lower_bound(files, stem);
    if (found != files.end() && found->starts_with(stem)) flags.push_back("-l:" + *found);
  }
  if (!flags.empty()) flags.insert(flags.begin(), {"-Wl,--as-needed", "-L" + folder.native()});
  return flags;
}

Arguments driver_on_demand(const frontend::CudaToolkit& toolkit) {
  for (const fs::path& folder : {toolkit.libraries / "stubs", toolkit.libraries, fs::path("/usr/lib64"),
                                 fs::path("/usr/lib") / fmt::format("{}-linux-gnu", processor_name)}) {
    if (Arguments flags = libraries_on_demand(folder, {"cuda"}); !flags.empty()) return flags;
  }
  return {};
}

CudaTargets wanted_cuda_targets(const Job& job, const Caller& caller, const Release& toolkit) {
  if (job.architectures.empty() && job.for_staging) return published_targets(toolkit);
  return frontend::wanted_architectures(frontend::with_architectures(caller.environment, job.architectures),
                                        caller.visible_gpus);
}

Backend cuda_backend(const Manifest& manifest, const Job& job, const Caller& caller) {
  Arguments nvcc = frontend::tool_words(caller.environment, "PYTORCH_NVCC");
  const auto toolkit = frontend::find_cuda_toolkit(caller.torch, caller.environment, nvcc.empty());
  const Release release =
      release_of(toolkit).value_or(frontend::parse_release(caller.torch.cuda_version).value_or(Release()));
  require_within(manifest.cuda, release, "CUDA");

  Backend backend{.defines = {"-DCUDA_KERNEL", "-DUSE_CUDA=1"},
                  .headers = {toolkit.headers},
                  .library_roots = {toolkit.target_headers()},
                  .link_flags = {"-lc10_cuda", "-ltorch_cuda", "-L" + toolkit.libraries.native(), "-lcudart"},
                  .device_language = Language::cuda,
                  .device_compiler = nvcc.empty() ? Arguments{toolkit.nvcc()} : nvcc,
                  .device_flags = {"--expt-relaxed-constexpr", "--expt-extended-lambda", "-DENABLE_FP8",
                                   "-DONNX_NAMESPACE=onnx_c2"}};
  if (!caller.torch.windows) append(backend.device_flags, frontend::nvcc_host_flags(caller.environment));
  append(backend.link_flags, libraries_on_demand(toolkit.libraries, {"cublas", "cublasLt", "cudnn", "cufft", "curand",
                                                                     "cusolver", "cusparse", "nccl", "nvrtc"}));
  append(backend.link_flags, driver_on_demand(toolkit));
  backend.respell_libraries = [toolkit](Arguments& flags, const fs::path& folder) {
    frontend::use_versioned_libraries(flags, toolkit.libraries, folder);
  };
  backend.run_path = toolkit.libraries;
  backend.adapt = [release, wanted = wanted_cuda_targets(job, caller, release)](SourceTable& table) {
    if (table.least_cuda > release) return false;
    table.cuda_targets = choose_targets(table.cuda_targets, wanted, release);
    if (table.cuda_targets.empty()) {
      throw Error(ErrorKind::bad_value,
                  fmt::format("{} has no cuda-capabilities that CUDA {} can build for. Use another toolkit.",
                              table.place, frontend::to_string(release)));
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
  const auto toolkit = frontend::find_rocm_toolkit(caller.torch, caller.environment, true);
  Backend backend{.defines = {"-DROCM_KERNEL", "-DUSE_ROCM=1", "-D__HIP_PLATFORM_AMD__=1", "-DHIPBLAS_V2"},
                  .link_flags = {"-lc10_hip", "-ltorch_hip", "-L" + toolkit.libraries().native(), "-lamdhip64"},
                  .device_language = Language::hip,
                  .device_compiler = toolkit.hipcc,
                  .device_flags = {"-fno-gpu-rdc"}};
  if (const auto headers = toolkit.headers()) backend.headers.push_back(*headers);
  append(backend.link_flags,
         libraries_on_demand(toolkit.libraries(), {"hipblas", "hipblaslt", "hipfft", "hiprand", "hiprtc", "hipsolver",
                                                   "hipsparse", "rocblas", "rccl", "MIOpen"}));
  backend.respell_libraries = [toolkit](Arguments& flags, const fs::path& folder) {
    use_versioned_libraries(flags, toolkit, folder);
  };
  backend.run_path = toolkit.libraries();
  const Texts wanted =
      job.architectures.empty() && job.for_staging
          ? Texts()
          : frontend::amd_architectures(job.architectures, caller.environment, caller.visible_amd_gpus);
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
  throw Error(ErrorKind::bad_value,
              fmt::format("build.toml asks for {0} {1} or {2}, but this is {0} {3}. Install such a release.", what,
                          frontend::to_string(too_old ? *bounds.least : *bounds.most), too_old ? "newer" : "older",
                          frontend::to_string(release)));
}

}  // namespace fatwood::kernels
