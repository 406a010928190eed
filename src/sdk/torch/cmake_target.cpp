#include "sdk/torch/cmake_target.h"

#include <algorithm>

#include "base/files.h"
#include "base/text.h"

namespace fatwood {

Arguments torch_target_defines(const TorchInstall& torch) {
  constexpr std::string_view target_start = "set_target_properties(";
  constexpr std::string_view defines_start = "INTERFACE_COMPILE_DEFINITIONS \"";
  const Arguments linked = {"c10", "c10_cuda", "c10_hip", "torch", "torch_cpu", "torch_cuda", "torch_hip"};
  const fs::path file = "share/cmake/Caffe2/Caffe2Targets.cmake";
  // conda's torch has it in the environment.
  const std::string text =
      try_read_file(identify(torch.package / file) ? torch.package / file : torch.python_prefix / file).value_or("");

  Arguments flags;
  bool is_linked = false;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = trim(take_line(rest));
    if (line.starts_with(target_start)) {
      is_linked = std::ranges::count(linked, split(line.substr(target_start.size()), ' ')[0]) > 0;
    }
    if (!is_linked || !line.starts_with(defines_start) || !line.ends_with('"')) continue;
    for (const std::string_view define : split(split(line.substr(defines_start.size()), '"')[0], ';')) {
      const std::string flag = "-D" + std::string(define);
      // One with a $ is a generator expression, which refers to another target's.
      if (!define.empty() && !contains(define, "$") && std::ranges::count(flags, flag) == 0) flags.push_back(flag);
    }
  }
  return flags;
}

}  // namespace fatwood
