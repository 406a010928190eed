#include "frontend/cuda_toolkit.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <system_error>

#include "base/files.h"
#include "base/process.h"

namespace fatwood::frontend {
namespace {

#if defined(__aarch64__)
constexpr std::string_view target_folder = "targets/sbsa-linux";
#else
constexpr std::string_view target_folder = "targets/x86_64-linux";
#endif

struct Place {
  fs::path home;
  std::string origin;  // why we look there
};

bool is_there(const fs::path& path) { return identify(path).has_value(); }

// The first file that the toolkit lacks.
std::optional<fs::path> missing_part(const CudaToolkit& toolkit, bool needs_nvcc) {
  if (needs_nvcc && !can_execute(toolkit.nvcc())) return toolkit.nvcc();
  if (fs::path header = toolkit.headers / "cuda_runtime.h"; !is_there(header)) return header;
  return std::nullopt;
}

std::vector<Place> usual_places(const TorchInstall& torch, const Environment& environment,
                                const fs::path& system_home) {
  std::vector<Place> places;
  if (const auto nvcc = find_program("nvcc", environment)) {
    places.push_back({nvcc->parent_path().parent_path(), "nvcc on PATH"});
    std::error_code error;
    if (const fs::path target = fs::canonical(*nvcc, error); !error && target != *nvcc) {
      places.push_back({target.parent_path().parent_path(), "where nvcc on PATH links to"});
    }
  }
  places.push_back({system_home, "the system's toolkit"});
  if (const fs::path programs = variable(environment, "PROGRAMFILES"); torch.windows) {
    places.push_back(
        {programs / "NVIDIA GPU Computing Toolkit/CUDA" / ("v" + torch.cuda_version), "NVIDIA's installer"});
  }
  const std::string major = torch.cuda_version.substr(0, torch.cuda_version.find('.'));
  places.push_back({torch.package.parent_path() / "nvidia" / ("cu" + major), "pip's wheels"});
  if (const std::string prefix = variable(environment, "CONDA_PREFIX"); !prefix.empty()) {
    places.push_back({prefix, "CONDA_PREFIX"});
  }
  places.push_back({torch.python_prefix, "Python's prefix"});
  return places;
}

std::optional<Place> named_place(const TorchInstall& torch, const Environment& environment,
                                 const std::vector<Place>& usual) {
  std::optional<Place> named;
  for (const char* name : {"CUDA_PATH", "CUDA_HOME"}) {
    if (const std::string value = variable(environment, name); !value.empty()) named = Place{value, name};
  }
  if (!torch.cuda_home || (named && named->home == *torch.cuda_home)) return named;
  // torch's global is either a guess of its own, which we can better, or somebody's choice.
  if (std::ranges::find(usual, *torch.cuda_home, &Place::home) != usual.end()) return named;
  return Place{*torch.cuda_home, "torch.utils.cpp_extension.CUDA_HOME"};
}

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

}  // namespace

CudaToolkit CudaToolkit::at(const fs::path& home) {
  CudaToolkit toolkit{home, home / "include", home / "lib64"};
  // conda keeps the toolkit apart from the environment's other headers.
  if (!is_there(toolkit.headers / "cuda_runtime.h") && is_there(toolkit.target_headers())) {
    toolkit.headers = toolkit.target_headers();
    toolkit.libraries = home / target_folder / "lib";
  }
  if (is_there(home / "lib/x64")) toolkit.libraries = home / "lib/x64";
  if (!is_there(toolkit.libraries) && is_there(home / "lib")) toolkit.libraries = home / "lib";
  return toolkit;
}

fs::path CudaToolkit::target_headers() const { return home / target_folder / "include"; }

CudaToolkit find_cuda_toolkit(const TorchInstall& torch, const Environment& environment, bool needs_nvcc,
                              const fs::path& system_home) {
  if (torch.cuda_version.empty()) {
    throw NoToolkit(fmt::format(
        "The torch in {} was built without CUDA, so it cannot load a CUDA extension, whatever CUDA_HOME says. "
        "Install a CUDA build of torch.",
        torch.package.native()));
  }
  const std::vector<Place> usual = usual_places(torch, environment, system_home);
  if (const auto named = named_place(torch, environment, usual)) {
    CudaToolkit toolkit = CudaToolkit::at(fs::absolute(named->home));
    const auto missing = missing_part(toolkit, needs_nvcc);
    if (!missing) return toolkit;
    throw NoToolkit(fmt::format("{} is {}, but there is no {}. Point it at a CUDA toolkit, or unset it.", named->origin,
                                named->home.native(), missing->native()));
  }

  std::string looked =
      find_program("nvcc", environment) ? "" : fmt::format("  no nvcc on PATH ({})\n", variable(environment, "PATH"));
  for (const Place& place : usual) {
    CudaToolkit toolkit = CudaToolkit::at(place.home);
    const auto missing = missing_part(toolkit, needs_nvcc);
    if (!missing) return toolkit;
    looked += fmt::format("  no {} ({})\n", missing->native(), place.origin);
  }
  throw NoToolkit(
      fmt::format("CUDA_HOME environment variable is not set, and no CUDA toolkit was found:\n{}"
                  "Set CUDA_HOME, or install one: pip install 'cuda-toolkit[nvcc,nvvm,crt,cccl]=={}.*'",
                  looked, torch.cuda_version));
}

bool use_versioned_libraries(Arguments& link_flags, const CudaToolkit& toolkit, const fs::path& working_directory) {
  std::vector<fs::path> folders;
  for (std::size_t index = 0; index < link_flags.size(); ++index) {
    const std::string& flag = link_flags[index];
    if (!flag.starts_with("-L")) continue;
    const bool separate = flag == "-L" && index + 1 < link_flags.size();
    folders.push_back(working_directory / (separate ? link_flags[index + 1] : flag.substr(2)));
  }

  bool changed = false;
  for (std::string& flag : link_flags) {
    if (!flag.starts_with("-l") || flag.starts_with("-l:")) continue;
    const std::string stem = "lib" + flag.substr(2);
    const auto has_library = [&](const fs::path& folder) {
      return is_there(folder / (stem + ".so")) || is_there(folder / (stem + ".a"));
    };
    if (std::ranges::any_of(folders, has_library)) continue;
    if (const std::string name = versioned_library(toolkit.libraries, stem + ".so"); !name.empty()) {
      flag = "-l:" + name;
      changed = true;
    }
  }
  return changed;
}

}  // namespace fatwood::frontend
