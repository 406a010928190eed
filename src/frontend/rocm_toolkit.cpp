#include "frontend/rocm_toolkit.h"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "base/files.h"
#include "frontend/cuda_toolkit.h"

namespace fatwood::frontend {
namespace {

struct RocmPlace {
  fs::path home;
  std::string origin;  // why we look there
};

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

RocmToolkit rocm_at(const fs::path& home) {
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

std::vector<RocmPlace> usual_rocm_places(const TorchInstall& torch, const Environment& environment,
                                         const fs::path& system_home) {
  std::vector<RocmPlace> places;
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

std::optional<RocmPlace> named_rocm_place(const TorchInstall& torch, const Environment& environment,
                                          const std::vector<RocmPlace>& usual) {
  std::optional<RocmPlace> named;
  for (const char* name : {"ROCM_PATH", "ROCM_HOME"}) {
    if (const std::string value = variable(environment, name); !value.empty()) named = RocmPlace{value, name};
  }
  if (!torch.rocm_home || (named && named->home == *torch.rocm_home)) return named;
  // torch's global is either a guess of its own or somebody's choice.
  if (std::ranges::find(usual, *torch.rocm_home, &RocmPlace::home) != usual.end()) return named;
  return RocmPlace{*torch.rocm_home, "torch.utils.cpp_extension.ROCM_HOME"};
}

}  // namespace

std::optional<fs::path> RocmToolkit::headers() const {
  return home == "/usr" ? std::nullopt : std::optional(home / "include");
}

RocmToolkit find_rocm_toolkit(const TorchInstall& torch, const Environment& environment, bool needs_compiler,
                              const fs::path& system_home) {
  const std::vector<RocmPlace> usual = usual_rocm_places(torch, environment, system_home);
  if (const auto named = named_rocm_place(torch, environment, usual)) {
    const fs::path home = fs::absolute(named->home);
    RocmToolkit toolkit = rocm_at(home.has_filename() ? home : home.parent_path());
    const auto missing = missing_rocm_part(toolkit, needs_compiler);
    if (!missing) return toolkit;
    throw NoToolkit(fmt::format("{} is {}, but there is no {}. Point it at a ROCm installation, or unset it.",
                                named->origin, named->home.native(), missing->native()));
  }

  std::string looked =
      find_program("hipcc", environment) ? "" : fmt::format("  no hipcc on PATH ({})\n", variable(environment, "PATH"));
  for (const RocmPlace& place : usual) {
    RocmToolkit toolkit = rocm_at(place.home);
    const auto missing = missing_rocm_part(toolkit, needs_compiler);
    if (!missing) return toolkit;
    looked += fmt::format("  no {} ({})\n", missing->native(), place.origin);
  }
  throw NoToolkit(
      fmt::format("ROCM_HOME environment variable is not set, and no ROCm was found:\n{}"
                  "Set ROCM_HOME, or install ROCm; on Debian: apt install hipcc libamdhip64-dev rocm-device-libs",
                  looked));
}

void use_versioned_libraries(Arguments& link_flags, const RocmToolkit& toolkit, const fs::path& working_directory) {
  if (toolkit.home == "/usr") return;  // the linker's own folders have the plain names
  if (use_versioned_libraries(link_flags, CudaToolkit{.libraries = toolkit.libraries()}, working_directory)) {
    link_flags.push_back("-Wl,-rpath," + toolkit.libraries().native());
  }
}

}  // namespace fatwood::frontend
