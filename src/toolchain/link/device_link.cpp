#include "toolchain/link/device_link.h"

#include <algorithm>

#include "base/text.h"
#include "flags/nvcc.h"
#include "flags/summary.h"
#include "toolchain/link/linker.h"
#include "toolchain/msvc/msvc.h"
#include "toolchain/nvcc/nvcc.h"
#include "toolchain/plain.h"

namespace fatwood {
namespace {

bool bears_on_device_link(const Flag& flag) {
  return flag.is({"-gencode", "-arch", "-code", "-ccbin", "-allow-unsupported-compiler", "-G", "-dlto", "-Xnvlink",
                  "-Xfatbin", "-Wno-deprecated-gpu-targets"});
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
    for (const Flag& flag : parse_flags(source.flags, Dialect::nvcc)) {
      if (!bears_on_device_link(flag)) continue;
      // Code that was kept for link-time optimisation becomes machine code here.
      const bool optimises = flag.is({"-gencode", "-arch"}) && contains(flag.value, "lto_");
      if (optimises) add("-dlto");
      const std::string word = flag.words.size() == 1 ? flag.words[0] : flag.words[0] + '=' + flag.value;
      add(optimises ? replace_all(word, "lto_", "sm_") : word);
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
