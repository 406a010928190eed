#include "frontend/torch/common_flags.h"

#include <algorithm>

#include "flags/editing.h"
#include "flags/shell_text.h"
#include "flags/suffixes.h"

namespace fatwood {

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
  Arguments flags = torch_defines(layout, call.standalone ? std::nullopt : std::optional(call.name));
  for (const fs::path& folder : call.include_paths) flags.push_back("-I" + folder.native());
  append(flags, system_includes(library_folders));
  return flags;
}

Arguments host_flags(const TorchCall& call, Arguments flags, const TorchLayout& layout, const Caller& caller) {
  append(flags, {"-fPIC", layout.standard_flag});
  append(flags, words_for(call, caller, call.cflags));
  return flags;
}

std::vector<fs::path> library_headers(const TorchLayout& layout, const std::optional<CudaSdk>& cuda,
                                      const Caller& caller) {
  std::vector<fs::path> folders = layout.headers;
  if (cuda)
    std::ranges::copy_if(cuda->headers(), std::back_inserter(folders),
                         [](const fs::path& folder) { return !folder.empty(); });
  folders.push_back(caller.torch.python_headers);
  return folders;
}

}  // namespace fatwood
