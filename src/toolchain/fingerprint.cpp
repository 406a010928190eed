#include "toolchain/fingerprint.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/machine.h"
#include "base/text.h"
#include "deps/trace.h"

namespace fatwood {

Environment tool_variables(const Environment& environment) {
  constexpr auto names = std::to_array<const char*>({
      "CPATH",
      "C_INCLUDE_PATH",
      "CPLUS_INCLUDE_PATH",
      "LIBRARY_PATH",
      "COMPILER_PATH",
      "GCC_EXEC_PREFIX",
      "SOURCE_DATE_EPOCH",
      "CCC_OVERRIDE_OPTIONS",
      "LD_RUN_PATH",
      "LDEMULATION",
      "GNUTARGET",  // the host's tools
      "NVCC_PREPEND_FLAGS",
      "NVCC_APPEND_FLAGS",
      "NVCC_CCBIN",
      "INCLUDES",
      "SYSTEM_INCLUDES",
      "CUDAFE_FLAGS",
      "PTXAS_FLAGS",
      "OCG_FLAGS",  // nvcc and its profile
      "INCLUDE",
      "EXTERNAL_INCLUDE",
      "LIB",
      "CL",
      "_CL_",
      "LINK",
      "_LINK_",  // MSVC
      "NIX_CFLAGS_COMPILE",
      "NIX_LDFLAGS",
      "OMPI_CXX",
      "MPICH_CXX",
      "CCACHE_COMPILER",  // common wrappers
  });
  Environment variables;
  for (const char* name : names) {
    if (const auto found = environment.find(name); found != environment.end()) variables.insert(*found);
  }
  for (const auto& entry : environment) {
    if (is_hip_variable(entry.first)) variables.insert(entry);
  }
  return variables;
}

bool is_hip_variable(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"HIPCC_COMPILE_FLAGS_APPEND", "HIP_CLANG_PATH", "HIP_CLANG_HCC_COMPAT_MODE", "HIP_COMPILER", "HIP_PLATFORM",
       "HIP_RUNTIME", "HIP_PATH", "HIP_ROCCLR_HOME", "HIP_DEVICE_LIB_PATH", "DEVICE_LIB_PATH", "HSA_PATH", "ROCM_PATH",
       "HCC_AMDGPU_TARGET"});
  return std::ranges::count(names, name) > 0;
}

Digest digest_of(const Environment& environment) {
  Hasher hasher;
  for (const auto& [name, value] : environment) hasher.add(name).add(value);
  return hasher.finish();
}

Stamps visible_tools(const Arguments& command, const Surroundings& here) {
  Stamps stamps;
  std::set<std::uint64_t> inodes;  // /bin is often /usr/bin, and a folder may be on PATH twice
  const auto add = [&](const fs::path& path) {
    const auto identity = identify(path);
    if (identity && identity->type == FileType::regular && inodes.insert(identity->inode).second) {
      stamps.push_back(Stamp::of_file(path, *identity, here.store));
    }
  };
  Arguments names;
  for (const std::string& word : command) {
    if (contains(fs::path(word).native(), "/")) add(here.working_directory / word);
    if (!word.starts_with('-')) names.push_back(fs::path(word).filename());
  }
  for (const char* name : {"gcc", "g++", "as", "ld"}) {
    if (std::ranges::count(names, name) == 0) names.emplace_back(name);
  }
  const std::string folders = variable(here.environment, "PATH");
  for (const std::string_view folder : split(folders, path_list_separator)) {
    const fs::path base = here.working_directory / folder;
    for (const std::string& name : names) add(with_program_suffix(base / name));
  }
  return stamps;
}

std::string meaning_of_native(std::span<const std::string> flags, const Environment& environment) {
  const bool used = std::ranges::any_of(flags, names_native) ||
                    names_native(variable(environment, "NVCC_PREPEND_FLAGS")) ||
                    names_native(variable(environment, "NVCC_APPEND_FLAGS"));
  return used ? Machine().processor() : std::string();
}

}  // namespace fatwood
