#include "sdk/rocm/toolkit.h"

#include <system_error>

#include "base/files.h"
#include "sdk/compilers.h"

namespace fatwood {
namespace {

Arguments find_rocm_clang(const fs::path& home, bool has_hipcc) {
  std::error_code absent;
  for (const char* name : {"llvm/bin/clang", "lib/llvm/bin/clang"}) {
    if (can_execute(home / name)) return {fs::canonical(home / name, absent)};
  }
  // Beside a hipcc this may be any Clang, and only hipcc knows the right one.
  if (has_hipcc || !can_execute(home / "bin/clang")) return {};
  Arguments clang = {home / "bin/clang", "--rocm-path=" + home.native()};
  if (const fs::path bitcode = home / "lib/amdgcn/bitcode"; identify(bitcode)) {
    clang.push_back("--rocm-device-lib-path=" + bitcode.native());
  }
  return clang;
}

RocmToolkit rocm_at(const fs::path& folder) {
  const fs::path home = folder.has_filename() ? folder : folder.parent_path();
  RocmToolkit toolkit{.home = home};
  if (can_execute(home / "bin/hipcc")) toolkit.hipcc = {home / "bin/hipcc"};
  toolkit.clang = find_rocm_clang(home, !toolkit.hipcc.empty());
  if (toolkit.clang.empty()) {
    // Without this hipcc adds two options that Inductor has too, and lld refuses them twice.
    if (!toolkit.hipcc.empty()) toolkit.clang = {toolkit.hipcc[0], "--hipcc-func-supp"};
  } else if (toolkit.hipcc.empty()) {
    toolkit.hipcc = toolkit.clang;
    toolkit.hipcc.emplace_back("-O3");  // hipcc's default, which a later flag overrides
  }
  return toolkit;
}

std::optional<fs::path> missing_rocm_part(const RocmToolkit& toolkit, bool needs_compiler) {
  if (needs_compiler && toolkit.hipcc.empty()) return toolkit.home / "bin/hipcc";
  if (fs::path header = toolkit.home / "include/hip/hip_runtime.h"; !identify(header)) return header;
  return std::nullopt;
}

std::vector<Candidate> usual_rocm_places(const TorchInstall& torch, const Environment& environment,
                                         const fs::path& system_home) {
  std::vector<Candidate> places;
  if (!torch.package.empty()) places.push_back({torch.package.parent_path() / "_rocm_sdk_core", "pip's wheels"});
  if (const auto hipcc = find_program("hipcc", environment)) {
    std::error_code absent;
    const fs::path home = fs::canonical(*hipcc, absent).parent_path().parent_path();
    places.push_back({home.filename() == "hip" ? home.parent_path() : home, "hipcc on PATH"});
  }
  places.push_back({system_home, "the system's ROCm"});
  if (const std::string prefix = variable(environment, "CONDA_PREFIX"); !prefix.empty()) {
    places.push_back({prefix, "CONDA_PREFIX"});
  }
  return places;
}

}  // namespace

std::optional<fs::path> RocmToolkit::headers() const {
  return home == "/usr" ? std::nullopt : std::optional(home / "include");
}

RocmToolkit find_rocm_toolkit(const TorchInstall& torch, const Environment& environment, bool needs_compiler,
                              const fs::path& system_home) {
  const ToolkitSearch search{
      .name = "ROCm installation",
      .compiler = "hipcc",
      .variables = {"ROCM_PATH", "ROCM_HOME"},
      .torchs_home = torch.rocm_home,
      .usual = usual_rocm_places(torch, environment, system_home),
      .missing_part = [&](const fs::path& home) { return missing_rocm_part(rocm_at(home), needs_compiler); },
      .advice = "install ROCm; on Debian: apt install hipcc libamdhip64-dev rocm-device-libs"};
  return rocm_at(find_toolkit_home(search, environment));
}

RocmToolkit find_rocm_for_torch(const TorchInstall& torch, const Environment& environment, bool runs_hipcc) {
  const Arguments chosen = runs_hipcc ? chosen_device_compiler(environment) : Arguments();
  RocmToolkit toolkit = find_rocm_toolkit(torch, environment, runs_hipcc && chosen.empty());
  if (!chosen.empty()) toolkit.hipcc = chosen;
  return toolkit;
}

}  // namespace fatwood
