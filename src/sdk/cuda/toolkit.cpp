#include "sdk/cuda/toolkit.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <system_error>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"

namespace fatwood {
namespace {

#if defined(__aarch64__)
constexpr std::string_view target_folder = "targets/sbsa-linux";
#else
constexpr std::string_view target_folder = "targets/x86_64-linux";
#endif

bool is_there(const fs::path& path) { return identify(path).has_value(); }

// The first file that the toolkit lacks.
std::optional<fs::path> missing_part(const CudaToolkit& toolkit, bool needs_nvcc) {
  if (needs_nvcc && !can_execute(toolkit.nvcc())) return toolkit.nvcc();
  if (fs::path header = toolkit.headers / "cuda_runtime.h"; !is_there(header)) return header;
  return std::nullopt;
}

// pip's wheels of CUDA 12 have ptxas, and no nvcc.
std::string advice_for(const std::string& release) {
  if (parse_release(release).value_or(Release(13, 0)) < Release(13, 0)) {
    return fmt::format("install one: NVIDIA's CUDA {0} toolkit, or conda install -c conda-forge cuda-toolkit={0}",
                       release);
  }
  return fmt::format("install one: pip install 'cuda-toolkit[nvcc,nvvm,crt,cccl]=={}.*'", release);
}

std::vector<Candidate> usual_places(const TorchInstall& torch, const Environment& environment,
                                    const fs::path& system_home) {
  std::vector<Candidate> places;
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
  const ToolkitSearch search{
      .name = "CUDA toolkit",
      .compiler = "nvcc",
      .variables = {"CUDA_PATH", "CUDA_HOME"},
      .torchs_home = torch.cuda_home,
      .usual = usual_places(torch, environment, system_home),
      .missing_part = [&](const fs::path& home) { return missing_part(CudaToolkit::at(home), needs_nvcc); },
      .advice = advice_for(torch.cuda_version)};
  return CudaToolkit::at(find_toolkit_home(search, environment));
}

std::optional<Release> release_of(const CudaToolkit& toolkit) {
  const auto number =
      number_after(try_read_file(toolkit.headers / "cuda_runtime_api.h").value_or(""), "#define CUDART_VERSION");
  if (!number) return std::nullopt;
  return Release(*number / 1000, *number % 1000 / 10);
}

TorchInstall with_any_cuda(TorchInstall torch) {
  // pip has had nvcc since this release.
  if (torch.cuda_version.empty()) torch.cuda_version = "13.0";
  return torch;
}

}  // namespace fatwood
