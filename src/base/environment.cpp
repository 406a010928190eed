#include "base/environment.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace fatwood {
namespace {

// Every variable that fatwood reads. A test holds both the code and the manual to this list.
constexpr auto known_variables = std::to_array<std::pair<VariableKind, std::string_view>>({
    {VariableKind::local, "FATWOOD_CACHE_DIR FATWOOD_CACHE_SIZE FATWOOD_REMOTE FATWOOD_REMOTE_TOKEN FATWOOD_REPORT"},
    {VariableKind::local, "FATWOOD_DISABLE FATWOOD_NO_COMPILE FATWOOD_VERIFY MAX_JOBS TORCH_EXTENSIONS_DIR"},
    {VariableKind::local, "CXX CC PYTORCH_NVCC CUDA_HOME CUDA_PATH CUDA_INC_PATH CUDNN_HOME CUDNN_PATH ROCM_HOME"},
    {VariableKind::local, "CUTLASS_SRC_DIR CUTLASS_PATH CUTLASS_DIR CONDA_PREFIX CUDA_VISIBLE_DEVICES IS_FBCODE"},
    {VariableKind::local, "FLASHINFER_NVCC FLASHINFER_CUDA_ARCH_LIST FLASHINFER_EXTRA_CFLAGS"},
    {VariableKind::local,
     "FLASHINFER_EXTRA_CUDAFLAGS FLASHINFER_EXTRA_LDFLAGS DEPENDENCIES_OUTPUT SUNPRO_DEPENDENCIES"},
    {VariableKind::local, "PATH LD_LIBRARY_PATH LD_PRELOAD HOME XDG_CACHE_HOME TMPDIR"},
    {VariableKind::local, "http_proxy https_proxy HTTPS_PROXY all_proxy ALL_PROXY no_proxy NO_PROXY"},
    {VariableKind::local, "CURL_CA_BUNDLE SSL_CERT_FILE SSL_CERT_DIR"},
    {VariableKind::local, "FATWOOD_SIGNING_KEY FATWOOD_TRUSTED_KEYS FATWOOD_RAY_ADDRESS"},
    {VariableKind::local, "AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_REGION AWS_DEFAULT_REGION"},
    {VariableKind::local, "AWS_PROFILE AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE AWS_CA_BUNDLE"},
    {VariableKind::local, "AWS_ENDPOINT_URL AWS_ENDPOINT_URL_S3 AWS_ENDPOINT_URL_STS"},
    {VariableKind::local, "AWS_WEB_IDENTITY_TOKEN_FILE AWS_ROLE_ARN AWS_ROLE_SESSION_NAME"},
    {VariableKind::local, "LOCALAPPDATA USERPROFILE PROGRAMFILES PROGRAMFILES(X86) PROCESSOR_IDENTIFIER"},
    {VariableKind::local, "WINDOWSSDKDIR VSCMD_ARG_TGT_ARCH FATWOOD_LAZY FATWOOD_RUN FATWOOD_STARTUP MAKEFLAGS"},
    {VariableKind::request, "FATWOOD_SLICE FATWOOD_HIPIFY FATWOOD_REBUILD TORCH_CUDA_ARCH_LIST PYTORCH_ROCM_ARCH"},
    {VariableKind::request, "FATWOOD_SPLIT"},
    {VariableKind::tool, "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH COMPILER_PATH GCC_EXEC_PREFIX"},
    {VariableKind::tool, "SOURCE_DATE_EPOCH CCC_OVERRIDE_OPTIONS LD_RUN_PATH LDEMULATION GNUTARGET"},
    {VariableKind::tool, "NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS NVCC_CCBIN INCLUDES SYSTEM_INCLUDES CUDAFE_FLAGS"},
    {VariableKind::tool, "PTXAS_FLAGS OCG_FLAGS INCLUDE EXTERNAL_INCLUDE LIB CL _CL_ LINK _LINK_"},
    {VariableKind::tool, "NIX_CFLAGS_COMPILE NIX_LDFLAGS OMPI_CXX MPICH_CXX CCACHE_COMPILER"},
    {VariableKind::hip_tool, "HIPCC_COMPILE_FLAGS_APPEND HIP_CLANG_PATH HIP_CLANG_HCC_COMPAT_MODE HIP_COMPILER"},
    {VariableKind::hip_tool, "HIP_PLATFORM HIP_RUNTIME HIP_PATH HIP_ROCCLR_HOME HIP_DEVICE_LIB_PATH DEVICE_LIB_PATH"},
    {VariableKind::hip_tool, "HSA_PATH ROCM_PATH HCC_AMDGPU_TARGET"},
});

}  // namespace

std::string variable(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? std::string() : found->second;
}

bool switch_value(const Environment& environment, const std::string& name, bool otherwise) {
  const std::string value = variable(environment, name);
  if (value.empty()) return otherwise;
  if (value != "0" && value != "1") {
    throw Error(ErrorKind::bad_value, fmt::format("{} is '{}'; set it to 0 or 1", name, value));
  }
  return value == "1";
}

Environment variables_of(const Environment& environment, std::initializer_list<VariableKind> kinds) {
  Environment variables;
  for (const auto& [kind, names] : known_variables) {
    if (std::ranges::count(kinds, kind) == 0) continue;
    for (const std::string_view name : split(names, ' ')) {
      if (const auto found = environment.find(std::string(name)); found != environment.end()) variables.insert(*found);
    }
  }
  return variables;
}

Environment with_others_of_this_process(Environment variables) {
  Environment others = current_environment();
  for (const auto& [heeded, value] : tool_variables(others)) others.erase(heeded);
  variables.merge(others);
  return variables;
}

Digest digest_of(const Environment& environment) {
  Hasher hasher;
  for (const auto& [name, value] : environment) hasher.add(name).add(value);
  return hasher.finish();
}

}  // namespace fatwood
