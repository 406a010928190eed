#include "frontend/direct/file_build_flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "flags/editing.h"
#include "flags/nvcc.h"
#include "flags/suffixes.h"
#include "sdk/compilers.h"
#include "sdk/cuda/architectures.h"
#include "sdk/linking.h"
#include "sdk/rocm/architectures.h"

namespace fatwood {
namespace {

// What the searches for toolkits need to know of a Python environment, which need not have a torch.
TorchInstall surroundings_of(const FileBuild& job) {
  TorchInstall surroundings = with_any_cuda({.python_prefix = job.python_prefix});
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(job.python_prefix / "lib", absent)) {
    if (identify(entry.path() / "site-packages")) surroundings.package = entry.path() / "site-packages/torch";
  }
  return surroundings;
}

void append_if(bool wanted, Arguments& flags, const Arguments& more) {
  if (wanted) append(flags, more);
}

std::string level_flag(const FileBuild& job, const char* usual) {
  return "-O" + (job.opt_level.empty() ? usual : job.opt_level);
}

std::string language_flag(const FileBuild& job, const char* usual = "c++17") {
  return "-std=" + (job.standard.empty() ? usual : job.standard);
}

Arguments preprocessor_flags(const FileBuild& job) {
  Arguments flags;
  for (const std::string& definition : job.definitions) flags.push_back("-D" + definition);
  for (const fs::path& folder : job.include_paths) flags.push_back("-I" + folder.native());
  return flags;
}

Arguments cxx_flags(const FileBuild& job) {
  Arguments flags = {level_flag(job, "2"), language_flag(job), "-fPIC"};
  append_if(job.debug, flags, {"-g"});
  append_if(job.save_temps, flags, {"-save-temps=obj"});
  append_if(job.fast_math.value_or(false), flags, {"-ffast-math"});
  append(flags, preprocessor_flags(job));
  append(flags, job.cflags);
  return flags;
}

Arguments nvcc_flags(const FileBuild& job, const Environment& environment) {
  Arguments flags = nvcc_host_flags(environment);
  append(flags, nvcc_defaults({level_flag(job, "2"), language_flag(job)}, job.cuda_cflags));
  append(flags, {"--compiler-options", "-fPIC"});
  append(flags, architecture_flags(job.cuda_cflags, environment, [&] { return ask_driver_for_gpus(environment); }));
  append_if(job.debug, flags, {"-g", "-lineinfo"});
  append_if(job.save_temps, flags, {"--save-temps"});
  append_if(job.resource_usage, flags, {"--resource-usage"});
  append_if(job.fast_math.value_or(false), flags, {"--use_fast_math"});
  if (job.flush_denormals) flags.push_back(fmt::format("--ftz={}", *job.flush_denormals));
  append(flags, preprocessor_flags(job));
  append(flags, job.cuda_cflags);
  return flags;
}

Arguments optional_hip_flags(const FileBuild& job) {
  const bool for_ck = job.ck_dir.has_value();
  Arguments flags;
  append_if(job.debug && for_ck, flags, {"-DDEBUG_LOG=1"});
  append_if(job.debug, flags, {"-g"});
  append_if(job.save_temps, flags, {"--save-temps=obj"});
  append_if(job.resource_usage, flags, {"-Rpass-analysis=kernel-resource-usage"});
  append_if(job.flush_denormals.value_or(for_ck), flags, {"-fgpu-flush-denormals-to-zero"});
  append_if(job.fast_math.value_or(for_ck), flags, {"-ffast-math"});
  return flags;
}

Arguments own_hip_flags(const FileBuild& job) {
  Arguments flags = preprocessor_flags(job);
  append(flags, job.cflags);
  append(flags, job.cuda_cflags);
  return flags;
}

// The options that come before the user's. For Composable Kernel they are Inductor's, in its order.
Arguments hip_options(const FileBuild& job, const VisibleAmdGpus& visible_gpus) {
  if (job.inductor_options) return *job.inductor_options;
  const bool asks_for_cxx20 =
      job.ck_dir && contains(try_read_file(*job.ck_dir / "CMakeLists.txt").value_or(""), "CK_CXX_STANDARD \"20\"");
  Arguments flags = {level_flag(job, job.ck_dir ? "2" : "3"), "-x", "hip",
                     language_flag(job, asks_for_cxx20 ? "c++20" : "c++17")};
  if (!job.architectures.empty() || !names_amd_architecture(own_hip_flags(job))) {
    append(flags, offload_flags(amd_architectures(job.architectures, job.environment, visible_gpus)));
  }
  append(flags, {"-fno-gpu-rdc", "-fPIC"});
  append_if(job.ck_dir.has_value(), flags,
            {"-fvisibility=hidden", "-mllvm", "-amdgpu-early-inline-all=true", "-mllvm", "-amdgpu-function-calls=false",
             "-mllvm", "-enable-post-misched=0"});
  append(flags, optional_hip_flags(job));
  return flags;
}

void add_composable_kernel(Request& request, Arguments& flags, const fs::path& ck_dir, const RocmToolkit& rocm) {
  if (!identify(ck_dir / "include/ck") && !identify(ck_dir / "include/ck_tile")) {
    throw Error(ErrorKind::missing_file,
                fmt::format("{} is no Composable Kernel folder: it has neither include/ck nor include/ck_tile. Name a "
                            "checkout, or the folder of the package ck4inductor, in --ck-dir or TORCHINDUCTOR_CK_DIR.",
                            ck_dir.native()));
  }
  // ROCm may bring an older Composable Kernel, which must lose.
  std::vector<fs::path> folders = {ck_dir / "include", ck_dir / "library/include", rocm.home / "include"};
  if (request.product == Product::program) folders.push_back(ck_dir / "library/src/utility");
  for (const fs::path& folder : folders) {
    request.library_roots.push_back(fs::weakly_canonical(folder));
    flags.push_back("-I" + request.library_roots.back().native());
  }
  append(flags, {"-include", "__clang_hip_runtime_wrapper.h"});
  append_if(request.product == Product::program, flags, {"-DGENERATE_CK_STANDALONE_RUNNER"});
}

}  // namespace

void add_host_sources(Request& request, const FileBuild& job) {
  for (const fs::path& path : job.sources) request.sources.push_back({path, Language::cxx, cxx_flags(job)});
}

void add_cuda_sources(Request& request, const FileBuild& job) {
  request.environment = with_architectures(request.environment, job.architectures);
  const auto is_cuda = [](const fs::path& path) { return kind_of_file(path) == FileKind::cuda; };
  const bool runs_nvcc = std::ranges::any_of(job.sources, is_cuda);
  const CudaSdk cuda = find_cuda(surroundings_of(job), job.environment, runs_nvcc);
  use_cuda(request, cuda);
  const Arguments for_device = runs_nvcc ? nvcc_flags(job, request.environment) : Arguments();
  Arguments for_host = cxx_flags(job);
  append(for_host, system_includes(cuda.headers()));
  for (const fs::path& path : job.sources) {
    request.sources.push_back(is_cuda(path) ? Source{path, Language::cuda, for_device}
                                            : Source{path, Language::cxx, for_host});
  }
  link_cuda(request, cuda, RunPath::always);
}

void add_hip_sources(Request& request, const FileBuild& job) {
  const RocmToolkit rocm = find_rocm_toolkit(surroundings_of(job), job.environment, true);
  const VisibleAmdGpus visible_gpus = [&] { return ask_rocm_for_gpus(rocm, job.environment); };
  Arguments flags = hip_options(job, visible_gpus);
  append(flags, own_hip_flags(job));
  flags = without_native_offload(flags, visible_gpus);
  if (job.ck_dir) add_composable_kernel(request, flags, *job.ck_dir, rocm);
  for (const fs::path& path : job.sources) request.sources.push_back({path, Language::hip, flags});
  request.hipcc = job.ck_dir ? rocm.clang : rocm.hipcc;
  request.library_roots.push_back(rocm.home / "include/hip");

  link_relocatable_hip(request, rocm.hipcc, flags);

  // With it a program starts by switching denormals off, as it does when Inductor compiles and links in one call.
  const bool is_program = request.product == Product::program;
  append_if(is_program && std::ranges::count(flags, "-ffast-math") > 0, request.link_flags, {"-ffast-math"});
  link_rocm_as_inductor(request, rocm);
}

}  // namespace fatwood
