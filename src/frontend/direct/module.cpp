#include "frontend/direct/module.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "base/files.h"
#include "base/shell.h"
#include "base/text.h"
#include "flags/editing.h"
#include "flags/nvcc.h"
#include "flags/shell_text.h"
#include "flags/suffixes.h"
#include "frontend/direct/file_build.h"
#include "sdk/compilers.h"
#include "sdk/linking.h"
#include "sdk/release.h"
#include "sdk/torch/torch.h"

namespace fatwood {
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
    cuda_ = find_cuda(module.with_torch ? caller.torch : with_any_cuda(caller.torch), caller.environment, true,
                      module.flashinfer ? tool_words(caller.environment, "FLASHINFER_NVCC") : Arguments());
    release_ = release_of(cuda_->toolkit).value_or(Release());
  }

  [[nodiscard]] Request plan() const {
    Request request{.name = module_.name,
                    .cxx = cxx_command(caller_.environment),
                    .library_roots = layout_.headers,
                    .working_directory = module_.directory,
                    .environment = caller_.environment};
    const Arguments for_host = host_flags();
    const Arguments for_device = has_device_code_ ? device_flags() : Arguments();
    for (const fs::path& path : module_.sources) {
      request.sources.push_back(is_for_nvcc(path) ? Source{module_.directory / path, Language::cuda, for_device}
                                                  : Source{module_.directory / path, Language::cxx, for_host});
    }
    if (cuda_) use_cuda(request, *cuda_);
    add_link_flags(request);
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
    Arguments flags = module_.with_torch ? torch_defines(layout_, module_.name) : Arguments();
    if (!module_.limited_api.empty()) flags.push_back(limited_api_flag(module_.limited_api));
    for (const fs::path& folder : module_.include_paths) flags.push_back("-I" + (module_.directory / folder).native());
    std::vector<fs::path> folders = layout_.headers;
    folders.insert(folders.end(), {caller_.torch.python_headers, cuda_ ? cuda_->toolkit.headers : fs::path()});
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

  void add_link_flags(Request& request) const {
    request.link_flags = flashinfer_flags("FLASHINFER_EXTRA_LDFLAGS");
    append(request.link_flags, words_of(module_.ldflags));
    if (module_.with_torch) link_torch_target(request, layout_, cuda_ ? "cuda" : "");
    // It is built for one Python alone.
    if (module_.with_torch && module_.limited_api.empty()) request.link_flags.emplace_back("-ltorch_python");
    if (!cuda_) return;
    if (module_.with_torch) return link_cuda(request, *cuda_, RunPath::for_wheels);
    // Without torch, nothing has loaded the runtime before the module.
    link_cuda(request, *cuda_, RunPath::always, module_.flashinfer ? cuda_driver(cuda_->toolkit) : Arguments());
  }

  const ModuleDescription& module_;
  const Caller& caller_;
  bool has_device_code_ = std::ranges::any_of(module_.sources, is_for_nvcc);
  TorchLayout layout_;
  std::optional<CudaSdk> cuda_;
  Release release_;
};

}  // namespace

Request make_request(const ModuleDescription& module, const Caller& caller) {
  check_module(module, caller);
  std::vector<fs::path> sources = module.sources;
  for (fs::path& source : sources) source = module.directory / source;
  check_sources(sources);
  return ModulePlanner(module, caller).plan();
}

}  // namespace fatwood
