#include "sdk/linking.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.h"
#include "base/machine.h"
#include "flags/parser.h"
#include "sdk/rocm/architectures.h"
#include "sdk/visual_studio/msvc_flags.h"

namespace fatwood {
namespace {

// The shortest name is the one that the loader will ask for: libcudart.so.13, not libcudart.so.13.0.96.
std::string versioned_library(const fs::path& folder, const std::string& unversioned) {
  std::string best;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(unversioned + '.') && (best.empty() || name.size() < best.size())) best = name;
  }
  return best;
}

void find_in_toolkit(Request& request, const fs::path& libraries, RunPath run_path) {
  // The linker's own folders have the plain names.
  const bool is_wheel =
      libraries != "/usr/lib" && use_versioned_libraries(request.link_flags, libraries, request.working_directory);
  if (run_path == RunPath::always || (run_path == RunPath::for_wheels && is_wheel)) {
    request.link_flags.push_back("-Wl,-rpath," + libraries.native());
  }
}

void add_folders(Arguments& flags, const std::string& option, const std::vector<fs::path>& folders) {
  for (const fs::path& folder : folders) flags.push_back(option + folder.native());
}

// Offers the linker each library that the folder has. It keeps those which an undefined symbol calls for.
Arguments on_demand(const fs::path& folder, const Arguments& names) {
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

Arguments driver_on_demand(const CudaToolkit& toolkit) {
  for (const fs::path& folder : {toolkit.libraries / "stubs", toolkit.libraries, fs::path("/usr/lib64"),
                                 fs::path("/usr/lib") / fmt::format("{}-linux-gnu", processor_name)}) {
    if (Arguments flags = on_demand(folder, {"cuda"}); !flags.empty()) return flags;
  }
  return {};
}

}  // namespace

bool use_versioned_libraries(Arguments& link_flags, const fs::path& libraries, const fs::path& working_directory) {
  std::vector<fs::path> folders;
  for (const std::string& folder : values_of(link_flags, {"-L"})) folders.push_back(working_directory / folder);

  bool changed = false;
  for (std::string& flag : link_flags) {
    if (!flag.starts_with("-l") || flag.starts_with("-l:")) continue;
    const std::string stem = "lib" + flag.substr(2);
    const auto has_library = [&](const fs::path& folder) {
      return identify(folder / (stem + ".so")) || identify(folder / (stem + ".a"));
    };
    if (std::ranges::any_of(folders, has_library)) continue;
    if (const std::string name = versioned_library(libraries, stem + ".so"); !name.empty()) {
      flag = "-l:" + name;
      changed = true;
    }
  }
  return changed;
}

void link_torch(Request& request, const TorchLayout& layout, const std::string& gpu) {
  Arguments& flags = request.link_flags;
  add_folders(flags, "-L", layout.libraries);
  append(flags, gpu.empty() ? Arguments{"-lc10", "-ltorch_cpu", "-ltorch"}
                            : Arguments{"-lc10", "-lc10_" + gpu, "-ltorch_cpu", "-ltorch_" + gpu, "-ltorch"});
  if (request.product == Product::program) return add_folders(flags, "-Wl,-rpath,", layout.libraries);
  flags.emplace_back("-ltorch_python");
}

void link_torch_on_windows(Request& request, const TorchLayout& layout, const TorchInstall& torch,
                           const std::optional<CudaSdk>& cuda) {
  Arguments& flags = request.link_flags;
  append(flags, cuda ? Arguments{"c10.lib", "c10_cuda.lib", "torch_cpu.lib", "torch_cuda.lib",
                                 std::string(torch_cuda_anchor), "torch.lib"}
                     : Arguments{"c10.lib", "torch_cpu.lib", "torch.lib"});
  add_folders(flags, "/LIBPATH:", layout.libraries);
  if (request.product != Product::program)
    append(flags, {"torch_python.lib", "/LIBPATH:" + torch.python_libraries.native()});
  if (cuda) append(flags, {"/LIBPATH:" + cuda->toolkit.libraries.native(), "cudart.lib"});
  if (cuda && cuda->cudnn_home) flags.push_back("/LIBPATH:" + (*cuda->cudnn_home / "lib/x64").native());
}

void link_torch_target(Request& request, const TorchLayout& layout, const std::string& gpu) {
  add_folders(request.link_flags, "-L", layout.libraries);
  append(request.link_flags, {"-lc10", "-ltorch_cpu", "-ltorch"});
  if (!gpu.empty()) append(request.link_flags, {"-lc10_" + gpu, "-ltorch_" + gpu});
}

void link_cuda(Request& request, const CudaSdk& cuda, RunPath run_path, const Arguments& more) {
  append(request.link_flags, {"-L" + cuda.toolkit.libraries.native(), "-lcudart"});
  if (cuda.cudnn_home) request.link_flags.push_back("-L" + (*cuda.cudnn_home / "lib64").native());
  append(request.link_flags, more);
  find_in_toolkit(request, cuda.toolkit.libraries, run_path);
}

void link_with_wheels(Request& request, const CudaToolkit& toolkit) {
  const fs::path usual = toolkit.home / "lib64";
  if (toolkit.libraries == usual || std::ranges::count(values_of(request.link_flags, {"-L"}), usual.native()) == 0)
    return;
  append(request.link_flags, {"-L" + toolkit.libraries.native()});
  find_in_toolkit(request, toolkit.libraries, RunPath::for_wheels);
}

void link_rocm(Request& request, const RocmToolkit& rocm, RunPath run_path, const Arguments& more) {
  append(request.link_flags, {"-L" + rocm.libraries().native(), "-lamdhip64"});
  append(request.link_flags, more);
  find_in_toolkit(request, rocm.libraries(), run_path);
}

void link_relocatable_hip(Request& request, const Arguments& hipcc, const Arguments& flags) {
  const auto last =
      std::find_if(flags.rbegin(), flags.rend(), [](const std::string& flag) { return flag.ends_with("gpu-rdc"); });
  if (last == flags.rend() || *last != "-fgpu-rdc" || request.product == Product::object) return;
  request.linker = hipcc;
  append(request.linker, {"-fgpu-rdc", "--hip-link"});
  // Each driver links only its own objects.
  std::ranges::copy_if(flags, std::back_inserter(request.linker), [](const std::string& flag) {
    return names_amd_architecture({flag}) || flag.ends_with("offload-new-driver");
  });
  append(request.link_flags, {"-lstdc++", "-lm"});
}

void link_rocm_as_inductor(Request& request, const RocmToolkit& rocm) {
  const std::string libraries = fs::weakly_canonical(rocm.libraries());
  add_folders(request.link_flags, "-L", {libraries, fs::weakly_canonical(rocm.home / "hip/lib")});
  request.link_flags.emplace_back("-lamdhip64");
  if (request.product == Product::program) append(request.link_flags, {"-lpthread", "-lstdc++"});
  find_in_toolkit(request, rocm.libraries(), RunPath::for_wheels);
  if (rocm.home != "/usr") request.link_flags.push_back("-Wl,-rpath," + libraries);
}

Arguments cuda_driver(const CudaToolkit& toolkit) { return {"-L" + (toolkit.libraries / "stubs").native(), "-lcuda"}; }

Arguments libraries_on_demand(const CudaToolkit& toolkit) {
  Arguments flags = on_demand(
      toolkit.libraries, {"cublas", "cublasLt", "cudnn", "cufft", "curand", "cusolver", "cusparse", "nccl", "nvrtc"});
  append(flags, driver_on_demand(toolkit));
  return flags;
}

Arguments libraries_on_demand(const RocmToolkit& toolkit) {
  return on_demand(toolkit.libraries(), {"hipblas", "hipblaslt", "hipfft", "hiprand", "hiprtc", "hipsolver",
                                         "hipsparse", "rocblas", "rccl", "MIOpen"});
}

}  // namespace fatwood
