#include "toolchain/device_link.h"

#include <algorithm>

#include "base/text.h"
#include "toolchain/flags.h"
#include "toolchain/linker.h"
#include "toolchain/msvc.h"
#include "toolchain/nvcc_options.h"
#include "toolchain/plain.h"

namespace fatwood {
namespace {

bool is_relocatable(const Request& request, const Source& source) {
  if (source.language != Language::cuda) return false;
  bool relocatable = false;
  for (const NvccOption& option : nvcc_options(with_nvcc_variables(request, source))) {
    if (option.is({"-rdc", "--relocatable-device-code"})) relocatable = option.value == "true";
    relocatable |= option.is({"-dc", "--device-c"});
  }
  return relocatable;
}

bool bears_on_device_link(const NvccOption& option) {
  return option.is({"-gencode", "--generate-code", "-arch", "--gpu-architecture", "-code", "--gpu-code", "-ccbin",
                    "--compiler-bindir", "-allow-unsupported-compiler", "--allow-unsupported-compiler", "-G",
                    "--device-debug", "-dlto", "--dlink-time-opt", "-Xnvlink", "--nvlink-options", "-Xfatbin",
                    "-Wno-deprecated-gpu-targets"});
}

}  // namespace

bool needs_device_link(const Request& request) {
  return request.linker.empty() && request.product != Product::object &&
         std::ranges::any_of(request.sources, [&](const Source& source) { return is_relocatable(request, source); });
}

Arguments device_link_flags(const Request& request) {
  Arguments flags = {"-dlink", is_msvc(request.cxx) ? "--compiler-options=/MD" : "--compiler-options=-fPIC"};
  const auto add = [&](const std::string& flag) {
    if (std::ranges::count(flags, flag) == 0) flags.push_back(flag);
  };
  for (const Source& source : request.sources) {
    if (!is_relocatable(request, source)) continue;
    for (const NvccOption& option : nvcc_options(source.flags)) {
      if (!bears_on_device_link(option)) continue;
      // Code that was kept for link-time optimisation becomes machine code here.
      const bool optimises = option.is({"-gencode", "--generate-code", "-arch"}) && contains(option.value, "lto_");
      if (optimises) add("-dlto");
      add(optimises ? replace_all(option.word(), "lto_", "sm_") : option.word());
    }
  }
  return flags;
}

Arguments device_link_command(const Request& request, const Arguments& objects, const std::string& output) {
  Arguments command = request.nvcc;
  std::ranges::copy(device_link_flags(request), std::back_inserter(command));
  append(command, objects);
  for (const auto& files :
       {files_named_by(request.link_flags, request.working_directory), library_candidates(request)}) {
    for (const fs::path& file : files) {
      if ((file.extension() == ".a" || file.extension() == ".o") && identify(file))
        command.push_back(path_for_nvcc(file));
    }
  }
  command.insert(command.end(), {"-o", output});
  return command;
}

}  // namespace fatwood
