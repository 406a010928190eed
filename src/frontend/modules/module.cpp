#include "frontend/modules/module.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "base/files.h"
#include "base/shell.h"
#include "base/text.h"
#include "flags/nvcc.h"
#include "flags/suffixes.h"
#include "frontend/building.h"
#include "frontend/files/file_build.h"
#include "frontend/input/flags.h"
#include "frontend/input/release.h"
#include "frontend/toolkits/cuda_toolkit.h"
#include "frontend/toolkits/torch_layout.h"

namespace fatwood::frontend {
namespace {

bool is_for_nvcc(const fs::path& source) { return kind_of_file(source) == FileKind::cuda; }

void check_module(const ModuleDescription& module, const Caller& caller) {
  const auto refuse = [](const std::string& message) { throw Error(ErrorKind::bad_value, message); };
  const auto is_usual = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
  };
  if (module.name.empty() || !std::ranges::all_of(module.name, is_usual)) {
    refuse(fmt::format("'{}' cannot be a module's name. Use letters, digits and underscores.", module.name));
  }
  if (module.device_link && std::ranges::none_of(module.sources, is_for_nvcc)) {
    refuse("device_link is set, but no source ends in .cu. Add one, or leave device_link out.");
  }
  if (std::ranges::count(module.sources, FileKind::hip, kind_of_file) > 0) {
    refuse("A module is C++ and CUDA. Give HIP files to `fatwood build` directly, or to fatwood.load.");
  }
  if (module.with_torch && caller.torch.release == Release()) {
    throw Error(ErrorKind::missing_tool,
                "with_torch is set, but this Python has no torch. Install it: pip install torch");
  }
}

std::string limited_api_flag(const std::string& version) {
  const auto release = parse_release(version);
  if (!release || release->first != 3 || release->second < 2 || release->second > 255) {
    throw Error(ErrorKind::bad_value,
                fmt::format("limited_api is '{}'. Name the oldest Python that is to load the module, such as \"3.9\".",
                            version));
  }
  return fmt::format("-DPy_LIMITED_API=0x03{:02X}0000", release->second);
}

// FlashInfer builds for the instructions that only this GPU has, or from CUDA 12.9 on those of the family of 12.0.
std::string with_flashinfers_suffix(std::string_view item, const Release& toolkit) {
  const auto capability = parse_release(item);
  if (!capability || capability->first < 9) return std::string(item);
  return fmt::format("{}{}", item, capability == Release(12, 0) && toolkit >= Release(12, 9) ? 'f' : 'a');
}

class ModulePlanner {
 public:
  ModulePlanner(const ModuleDescription& module, const Caller& caller) : module_(module), caller_(caller) {
    if (module.with_torch) layout_ = find_layout(caller.torch);
    if (!has_device_code_) return;
    if (module.flashinfer) nvcc_ = tool_words(caller.environment, "FLASHINFER_NVCC");
    if (module.with_torch && nvcc_.empty()) nvcc_ = tool_words(caller.environment, "PYTORCH_NVCC");
    toolkit_ = find_cuda_toolkit(module.with_torch ? caller.torch : with_any_cuda(caller.torch), caller.environment,
                                 nvcc_.empty());
    if (nvcc_.empty()) nvcc_ = {toolkit_->nvcc()};
    release_ = release_of(*toolkit_).value_or(Release());
  }

  [[nodiscard]] Request plan() const {
    Request request{.name = module_.name,
                    .cxx = cxx_command(caller_.environment),
                    .nvcc = nvcc_,
                    .link_flags = link_flags(),
                    .library_roots = layout_.headers,
                    .working_directory = module_.directory,
                    .environment = caller_.environment};
    const Arguments for_host = host_flags();
    const Arguments for_device = has_device_code_ ? device_flags() : Arguments();
    for (const fs::path& path : module_.sources) {
      request.sources.push_back(is_for_nvcc(path) ? Source{module_.directory / path, Language::cuda, for_device}
                                                  : Source{module_.directory / path, Language::cxx, for_host});
    }
    if (toolkit_)
      request.library_roots.insert(request.library_roots.end(), {toolkit_->headers, toolkit_->target_headers()});
    if (layout_.needs_cxx20) replace_refused_standard(request, caller_.warn);
    return request;
  }

 private:
  [[nodiscard]] Arguments words_of(const std::vector<std::string>& flags) const {
    return flag_words(flags, {caller_.environment, module_.directory});
  }

  [[nodiscard]] Arguments flashinfer_flags(const std::string& name) const {
    return module_.flashinfer ? split_shell_words(variable(caller_.environment, name)) : Arguments();
  }

  [[nodiscard]] Arguments common_flags() const {
    Arguments flags;
    if (module_.with_torch) flags = {"-DTORCH_EXTENSION_NAME=" + module_.name, "-DTORCH_API_INCLUDE_EXTENSION_H"};
    append(flags, layout_.pybind11_flags);
    append(flags, layout_.abi_flags);
    if (!module_.limited_api.empty()) flags.push_back(limited_api_flag(module_.limited_api));
    for (const fs::path& folder : module_.include_paths) flags.push_back("-I" + (module_.directory / folder).native());
    std::vector<fs::path> folders = layout_.headers;
    folders.insert(folders.end(), {caller_.torch.python_headers, toolkit_ ? toolkit_->headers : fs::path()});
    for (const fs::path& folder : module_.system_include_paths) folders.push_back(module_.directory / folder);
    append(flags, system_includes(folders));
    return flags;
  }

  [[nodiscard]] std::string standard_flag() const { return module_.with_torch ? layout_.standard_flag : "-std=c++17"; }

  [[nodiscard]] Arguments host_flags() const {
    Arguments flags = common_flags();
    append(flags, {"-fPIC", standard_flag(), "-O3"});
    append(flags, words_of(module_.cflags));
    append(flags, flashinfer_flags("FLASHINFER_EXTRA_CFLAGS"));
    return flags;
  }

  // Those that count unless the module's flags name an architecture.
  [[nodiscard]] Arguments global_architectures(const Arguments& own_flags) const {
    const VisibleGpus visible_gpus = [this] {
      return module_.with_torch && caller_.visible_gpus ? caller_.visible_gpus()
                                                        : ask_driver_for_gpus(caller_.environment);
    };
    Arguments items = listed_items(module_.architectures);
    if (items.empty() && module_.flashinfer && !names_cuda_architecture(own_flags)) {
      Arguments listed = flashinfer_flags("FLASHINFER_CUDA_ARCH_LIST");
      for (const Capability& gpu : listed.empty() ? visible_gpus() : std::vector<Capability>()) {
        listed.push_back(fmt::format("{}.{}", gpu.major, gpu.minor));
      }
      if (listed.empty())
        throw NoArchitecture("No GPU is visible. Name one in FLASHINFER_CUDA_ARCH_LIST, such as 9.0.");
      for (const std::string& item : listed) items.push_back(with_flashinfers_suffix(item, release_));
    }
    return architecture_flags(own_flags, with_architectures(caller_.environment, items), visible_gpus);
  }

  [[nodiscard]] Arguments device_flags() const {
    const Arguments from_module = words_of(module_.cuda_cflags);
    Arguments own = from_module;
    append(own, flashinfer_flags("FLASHINFER_EXTRA_CUDAFLAGS"));

    Arguments flags = nvcc_host_flags(caller_.environment);
    append(flags, common_flags());
    append(flags, {"--compiler-options=-fPIC", "--expt-relaxed-constexpr"});
    append(flags, global_architectures(from_module));
    Arguments defaults = {standard_flag(), "-O3"};
    // Otherwise a kernel template cannot be launched from another file than the one that instantiates it.
    if (release_ >= Release(12, 8)) defaults.emplace_back("-static-global-template-stub=false");
    append(flags, nvcc_defaults(defaults, own));
    append(flags, own);
    if (module_.device_link) append(flags, nvcc_defaults({"-rdc=true"}, own));
    return flags;
  }

  [[nodiscard]] Arguments link_flags() const {
    Arguments flags = flashinfer_flags("FLASHINFER_EXTRA_LDFLAGS");
    append(flags, words_of(module_.ldflags));
    for (const fs::path& folder : layout_.libraries) flags.push_back("-L" + folder.native());
    if (module_.with_torch) {
      append(flags, {"-lc10", "-ltorch_cpu", "-ltorch"});
      if (toolkit_) append(flags, {"-lc10_cuda", "-ltorch_cuda"});
      // It is built for one Python alone.
      if (module_.limited_api.empty()) flags.emplace_back("-ltorch_python");
    }
    if (!toolkit_) return flags;
    const std::string& libraries = toolkit_->libraries.native();
    append(flags, {"-L" + libraries, "-lcudart"});
    if (module_.flashinfer && !module_.with_torch) append(flags, {"-L" + libraries + "/stubs", "-lcuda"});
    // Without torch, nothing has loaded the runtime before the module.
    if (use_versioned_libraries(flags, toolkit_->libraries, module_.directory) || !module_.with_torch) {
      flags.push_back("-Wl,-rpath," + libraries);
    }
    return flags;
  }

  const ModuleDescription& module_;
  const Caller& caller_;
  bool has_device_code_ = std::ranges::any_of(module_.sources, is_for_nvcc);
  TorchLayout layout_;
  std::optional<CudaToolkit> toolkit_;
  Release release_;
  Arguments nvcc_;
};

}  // namespace

Request make_request(const ModuleDescription& module, const Caller& caller) {
  check_module(module, caller);
  std::vector<fs::path> sources = module.sources;
  for (fs::path& source : sources) source = module.directory / source;
  check_sources(sources);
  return ModulePlanner(module, caller).plan();
}

BuildResult build_module(const ModuleDescription& module, const fs::path& output, const Caller& caller,
                         const BuildOptions& options) {
  const Request request = reporting_failure(module.name, options, [&] {
    if (product_named(output) != Product::shared_library) {
      throw Error(ErrorKind::bad_value,
                  fmt::format("A module is a shared library, so its output {} must end in .so.", output.native()));
    }
    return make_request(module, caller);
  });
  return build_into(output, request, options, module.with_torch ? &caller.torch : nullptr);
}

}  // namespace fatwood::frontend
