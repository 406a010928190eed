#include "frontend/torch/common_flags.h"

#include <algorithm>

#include "flags/suffixes.h"
#include "frontend/input/flags.h"

namespace fatwood::frontend {

bool is_device_source(const fs::path& path, const TorchInstall& torch) {
  // torch compiles a .cuh file that is listed.
  const FileKind kind = kind_of_file(path);
  return kind == FileKind::cuda || path.extension() == ".cuh" || (kind == FileKind::hip && !torch.hip_version.empty());
}

bool has_device_source(const TorchCall& call, const TorchInstall& torch) {
  return (call.inline_sources && !call.inline_sources->cuda.empty()) ||
         std::ranges::any_of(call.sources, [&](const fs::path& path) { return is_device_source(path, torch); });
}

bool is_for_gpu(const TorchCall& call, const TorchInstall& torch) {
  return call.with_cuda.value_or(has_device_source(call, torch));
}

Arguments words_for(const TorchCall& call, const Caller& caller, const std::vector<std::string>& flags) {
  return flag_words(flags, {caller.environment, call.build_directory, caller.warn});
}

Arguments common_flags(const TorchCall& call, const TorchLayout& layout, const std::vector<fs::path>& library_folders) {
  Arguments flags;
  if (!call.standalone) flags = {std::string(name_definition) + call.name, "-DTORCH_API_INCLUDE_EXTENSION_H"};
  append(flags, layout.pybind11_flags);
  append(flags, layout.abi_flags);
  for (const fs::path& folder : call.include_paths) flags.push_back("-I" + folder.native());
  append(flags, system_includes(library_folders));
  return flags;
}

Arguments host_flags(const TorchCall& call, Arguments flags, const TorchLayout& layout, const Caller& caller) {
  append(flags, {"-fPIC", layout.standard_flag});
  append(flags, words_for(call, caller, call.cflags));
  return flags;
}

Cuda find_cuda(const Caller& caller, bool needs_nvcc) {
  Cuda cuda{caller.imagine_toolkit ? CudaToolkit::at("/no-cuda-toolkit")
                                   : find_cuda_toolkit(caller.torch, caller.environment, needs_nvcc),
            caller.torch.cudnn_home};
  for (const char* name : {"CUDNN_HOME", "CUDNN_PATH"}) {
    const std::string value = variable(caller.environment, name);
    if (!cuda.cudnn_home && !value.empty()) cuda.cudnn_home = value;
  }
  return cuda;
}

std::vector<fs::path> library_headers(const TorchLayout& layout, const std::optional<Cuda>& cuda,
                                      const Caller& caller) {
  std::vector<fs::path> folders = layout.headers;
  if (cuda) {
    for (const fs::path& folder : {cuda->toolkit.headers, fs::path(variable(caller.environment, "CUDA_INC_PATH"))}) {
      // -isystem /usr/include breaks the #include_next of the C++ library.
      if (!folder.empty() && folder != "/usr/include") folders.push_back(folder);
    }
    if (cuda->cudnn_home) folders.push_back(*cuda->cudnn_home / "include");
  }
  folders.push_back(caller.torch.python_headers);
  return folders;
}

std::vector<std::string> common_nvcc_flags(const TorchInstall& torch) {
  return torch.common_nvcc_flags.value_or(Arguments{"-D__CUDA_NO_HALF_OPERATORS__", "-D__CUDA_NO_HALF_CONVERSIONS__",
                                                    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
                                                    "-D__CUDA_NO_HALF2_OPERATORS__", "--expt-relaxed-constexpr"});
}

Arguments torch_link_flags(const TorchCall& call, const TorchLayout& layout, const Caller& caller,
                           const std::string& gpu) {
  Arguments flags = words_for(call, caller, call.ldflags);
  for (const fs::path& folder : layout.libraries) flags.push_back("-L" + folder.native());
  append(flags, gpu.empty() ? Arguments{"-lc10", "-ltorch_cpu", "-ltorch"}
                            : Arguments{"-lc10", "-lc10_" + gpu, "-ltorch_cpu", "-ltorch_" + gpu, "-ltorch"});
  if (call.standalone) {
    for (const fs::path& folder : layout.libraries) flags.push_back("-Wl,-rpath," + folder.native());
  } else {
    flags.emplace_back("-ltorch_python");
  }
  return flags;
}

}  // namespace fatwood::frontend
