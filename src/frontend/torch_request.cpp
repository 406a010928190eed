#include "frontend/torch_request.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "base/error.h"
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "frontend/cuda_toolkit.h"
#include "frontend/flags.h"
#include "frontend/inline_sources.h"
#include "frontend/rocm_toolkit.h"
#include "frontend/torch_hip_flags.h"
#include "frontend/torch_layout.h"
#include "frontend/windows/msvc_flags.h"
#include "frontend/windows/visual_studio.h"

namespace fatwood::frontend {
namespace {

constexpr std::string_view name_definition = "-DTORCH_EXTENSION_NAME=";

using Paths = std::vector<fs::path>;

struct Cuda {
  CudaToolkit toolkit;
  std::optional<fs::path> cudnn_home;
};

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

void check_name(const std::string& name) {
  if (name.empty() || name.find_first_of(std::string_view("/\\\0", 3)) != std::string::npos) {
    throw Error(ErrorKind::bad_value,
                fmt::format("'{}' cannot be an extension's name. Use letters, digits and underscores.", name));
  }
}

void check_source(const fs::path& source) {
  const auto identity = identify(source);
  if (!identity) {
    throw Error(
        ErrorKind::missing_file,
        fmt::format("The source {} does not exist. Relative paths start at the current directory.", source.native()));
  }
  if (identity->type != FileType::regular) {
    throw Error(ErrorKind::bad_value, fmt::format("The source {} is not a file. List each file.", source.native()));
  }
}

bool is_device_source(const fs::path& path, const TorchInstall& torch) {
  const fs::path suffix = path.extension();
  return suffix == ".cu" || suffix == ".cuh" || (suffix == ".hip" && !torch.hip_version.empty());
}

bool has_device_source(const TorchCall& call, const TorchInstall& torch) {
  return (call.inline_sources && !call.inline_sources->cuda.empty()) ||
         std::ranges::any_of(call.sources, [&](const fs::path& path) { return is_device_source(path, torch); });
}

bool is_for_gpu(const TorchCall& call, const TorchInstall& torch) {
  return call.with_cuda.value_or(has_device_source(call, torch));
}

Paths library_headers(const TorchLayout& layout, const std::optional<Cuda>& cuda, const Caller& caller) {
  Paths folders = layout.headers;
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

Arguments common_flags(const TorchCall& call, const Paths& library_folders) {
  Arguments flags;
  if (!call.standalone) flags = {std::string(name_definition) + call.name, "-DTORCH_API_INCLUDE_EXTENSION_H"};
  for (const fs::path& folder : call.include_paths) flags.push_back("-I" + folder.native());
  for (const fs::path& folder : library_folders) append(flags, {"-isystem", folder});
  return flags;
}

Arguments host_flags(const TorchCall& call, Arguments flags, const TorchLayout& layout) {
  append(flags, {"-fPIC", layout.standard_flag});
  append(flags, flag_words(call.cflags));
  return flags;
}

std::vector<std::string> common_nvcc_flags(const TorchInstall& torch) {
  return torch.common_nvcc_flags.value_or(Arguments{"-D__CUDA_NO_HALF_OPERATORS__", "-D__CUDA_NO_HALF_CONVERSIONS__",
                                                    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
                                                    "-D__CUDA_NO_HALF2_OPERATORS__", "--expt-relaxed-constexpr"});
}

Arguments device_flags(const TorchCall& call, const Arguments& common, const TorchLayout& layout,
                       const Caller& caller) {
  const std::vector<std::string> defaults = common_nvcc_flags(caller.torch);
  const Arguments own = flag_words(call.cuda_cflags);

  Arguments flags = tool_words(caller.environment, "CC");
  if (!flags.empty()) flags.insert(flags.begin(), "-ccbin");
  append(flags, common);
  append(flags, flag_words(defaults));
  append(flags, architecture_flags(own, caller.environment, caller.visible_gpus));
  append(flags, {"--compiler-options", "-fPIC"});
  append(flags, own);
  // torch looks at whole elements, so its standard overrides a "--std=c++14" that its headers would refuse.
  const auto names_standard = [](const std::string& flag) { return trim(flag).starts_with("-std="); };
  if (std::ranges::none_of(call.cuda_cflags, names_standard) && std::ranges::none_of(defaults, names_standard)) {
    flags.push_back(layout.standard_flag);
  }
  return flags;
}

// `gpu` is how the names of torch's libraries for the GPU end; empty for none.
Arguments torch_link_flags(const TorchCall& call, const TorchLayout& layout, const std::string& gpu) {
  Arguments flags = flag_words(call.ldflags);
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

Arguments link_flags(const TorchCall& call, const TorchLayout& layout, const std::optional<Cuda>& cuda) {
  Arguments flags = torch_link_flags(call, layout, cuda ? "cuda" : "");
  if (cuda) {
    const std::string& libraries = cuda->toolkit.libraries.native();
    append(flags, {"-L" + libraries, "-lcudart"});
    if (cuda->cudnn_home) flags.push_back("-L" + (*cuda->cudnn_home / "lib64").native());
    // The loader does not know the wheels' folder either.
    if (use_versioned_libraries(flags, cuda->toolkit, call.build_directory)) flags.push_back("-Wl,-rpath," + libraries);
  }
  return flags;
}

void add_for_cuda_torch(Request& request, const TorchCall& call, const TorchLayout& layout, const Caller& caller) {
  const bool with_cuda = is_for_gpu(call, caller.torch);
  const bool runs_nvcc = with_cuda && has_device_source(call, caller.torch);
  std::optional<Cuda> cuda;
  if (runs_nvcc) request.nvcc = tool_words(caller.environment, "PYTORCH_NVCC");
  if (with_cuda) cuda = find_cuda(caller, runs_nvcc && request.nvcc.empty());
  if (runs_nvcc && request.nvcc.empty()) request.nvcc = {cuda->toolkit.nvcc()};

  const Arguments common = common_flags(call, library_headers(layout, cuda, caller));
  const Arguments for_host = host_flags(call, common, layout);
  const Arguments for_device = runs_nvcc ? device_flags(call, common, layout, caller) : Arguments{};
  for (Source& source : request.sources) {
    if (runs_nvcc && is_device_source(source.path, caller.torch)) source.language = Language::cuda;
    source.flags = source.language == Language::cuda ? for_device : for_host;
  }
  request.link_flags = link_flags(call, layout, cuda);
  if (cuda)
    request.library_roots.insert(request.library_roots.end(), {cuda->toolkit.headers, cuda->toolkit.target_headers()});
}

Arguments windows_link_flags(const TorchCall& call, const TorchLayout& layout, const std::optional<Cuda>& cuda,
                             const TorchInstall& torch) {
  Arguments flags = windows_flag_words(call.ldflags);
  append(flags, cuda ? Arguments{"c10.lib", "c10_cuda.lib", "torch_cpu.lib", "torch_cuda.lib",
                                 std::string(torch_cuda_anchor), "torch.lib"}
                     : Arguments{"c10.lib", "torch_cpu.lib", "torch.lib"});
  for (const fs::path& folder : layout.libraries) flags.push_back("/LIBPATH:" + folder.native());
  if (!call.standalone) append(flags, {"torch_python.lib", "/LIBPATH:" + torch.python_libraries.native()});
  if (cuda) append(flags, {"/LIBPATH:" + cuda->toolkit.libraries.native(), "cudart.lib"});
  if (cuda && cuda->cudnn_home) flags.push_back("/LIBPATH:" + (*cuda->cudnn_home / "lib/x64").native());
  return flags;
}

void add_for_windows_torch(Request& request, const TorchCall& call, const TorchLayout& layout, const Caller& caller) {
  const bool with_cuda = is_for_gpu(call, caller.torch);
  const bool runs_nvcc = with_cuda && has_device_source(call, caller.torch);
  const std::optional<Cuda> cuda = with_cuda ? std::optional(find_cuda(caller, runs_nvcc)) : std::nullopt;
  request.cxx = msvc_compiler(caller.environment);
  Arguments common = common_flags(call, {});
  for (const fs::path& folder : library_headers(layout, cuda, caller)) common.push_back("-I" + folder.native());

  Arguments for_host = common;
  for_host.push_back(replace_all(layout.standard_flag, "-std=", "/std:"));
  append(for_host, windows_flag_words(call.cflags));
  append(for_host, common_msvc_flags());
  Arguments for_device = common_msvc_flags_for_nvcc();
  if (runs_nvcc) {
    request.nvcc = {cuda->toolkit.nvcc()};
    const Arguments own = windows_flag_words(call.cuda_cflags);
    append(for_device, common);
    append(for_device, windows_flag_words(common_nvcc_flags(caller.torch)));
    append(for_device, architecture_flags(own, caller.environment, caller.visible_gpus));
    for_device.push_back(layout.standard_flag);
    append(for_device, own);
  }
  for (Source& source : request.sources) {
    if (runs_nvcc && is_device_source(source.path, caller.torch)) source.language = Language::cuda;
    source.flags = source.language == Language::cuda ? for_device : for_host;
  }
  request.link_flags = windows_link_flags(call, layout, cuda, caller.torch);
}

void add_for_rocm_torch(Request& request, const TorchCall& call, const TorchLayout& layout, const Caller& caller) {
  const bool with_hip = is_for_gpu(call, caller.torch);
  const bool runs_hipcc = with_hip && has_device_source(call, caller.torch);
  if (runs_hipcc) request.hipcc = tool_words(caller.environment, "PYTORCH_NVCC");
  std::optional<RocmToolkit> rocm;
  try {
    rocm = find_rocm_toolkit(caller.torch, caller.environment, runs_hipcc && request.hipcc.empty());
  } catch (const NoToolkit&) {
    if (with_hip) throw;
  }
  if (runs_hipcc && request.hipcc.empty()) request.hipcc = rocm->hipcc;

  Paths folders = layout.headers;
  if (with_hip) folders.push_back(caller.torch.package / "include/THH");
  if (const auto headers = with_hip ? rocm->headers() : std::nullopt) folders.push_back(*headers);
  request.library_roots = folders;
  folders.push_back(caller.torch.python_headers);
  const Arguments common = common_flags(call, folders);
  Arguments for_host = host_flags(call, common, layout);
  if (rocm) append(for_host, common_hip_flags(caller.torch));
  const Arguments for_device = runs_hipcc ? hipcc_flags(call, common, layout.standard_flag, caller) : Arguments{};
  for (Source& source : request.sources) {
    if (runs_hipcc && is_device_source(source.path, caller.torch)) source.language = Language::hip;
    source.flags = source.language == Language::hip ? for_device : for_host;
  }
  request.link_flags = torch_link_flags(call, layout, with_hip ? "hip" : "");
  if (!with_hip) return;
  append(request.link_flags, {"-L" + rocm->libraries().native(), "-lamdhip64"});
  use_versioned_libraries(request.link_flags, *rocm, call.build_directory);
}

}  // namespace

Request make_request(const TorchCall& call, const Caller& caller) {
  check_name(call.name);
  std::ranges::for_each(call.sources, check_source);
  Request request{.name = call.name,
                  .product = call.standalone ? Product::program : Product::shared_library,
                  .cxx = tool_words(caller.environment, "CXX"),
                  .working_directory = call.build_directory,
                  .environment = caller.environment};
  if (request.cxx.empty()) request.cxx = {"c++"};
  if (call.inline_sources) request.generated = generate_files(*call.inline_sources, call.build_directory);
  for (const fs::path& path : call.sources) request.sources.push_back({path});
  for (const GeneratedFile& file : request.generated) request.sources.push_back({file.path});

  const TorchLayout layout = find_layout(caller.torch);
  request.library_roots = layout.headers;
  if (caller.torch.windows) {
    add_for_windows_torch(request, call, layout, caller);
  } else {
    (caller.torch.hip_version.empty() ? add_for_cuda_torch : add_for_rocm_torch)(request, call, layout, caller);
  }
  if (layout.needs_cxx20) replace_refused_standard(request, caller.warn);
  return request;
}

bool needs_hipify(const TorchCall& call, const Caller& caller) {
  const auto names_cudnn = [](const std::string& flag) { return contains(flag, "cudnn"); };
  return !caller.torch.hip_version.empty() &&
         (is_for_gpu(call, caller.torch) || std::ranges::any_of(call.ldflags, names_cudnn));
}

void rename_module(Request& request, const std::string& name) {
  if (request.product == Product::program) return;
  for (Source& source : request.sources) {
    // Ours comes before any that the user added.
    *std::ranges::find_if(source.flags, [](const std::string& flag) { return flag.starts_with(name_definition); }) =
        std::string(name_definition) + name;
  }
}

}  // namespace fatwood::frontend
