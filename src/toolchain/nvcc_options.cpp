#include "toolchain/nvcc_options.h"

#include <algorithm>

#include "base/text.h"
#include "toolchain/host.h"

namespace fatwood {
namespace {

bool takes_value(const NvccOption& option) {
  return option.is({"-D",
                    "--define-macro",
                    "-U",
                    "--undefine-macro",
                    "-I",
                    "--include-path",
                    "-isystem",
                    "--system-include",
                    "-include",
                    "--pre-include",
                    "-std",
                    "--std",
                    "-O",
                    "--optimize",
                    "-gencode",
                    "--generate-code",
                    "-arch",
                    "--gpu-architecture",
                    "-code",
                    "--gpu-code",
                    "-ccbin",
                    "--compiler-bindir",
                    "-rdc",
                    "--relocatable-device-code",
                    "--compiler-options",
                    "--ptxas-options",
                    "--nvlink-options",
                    "--linker-options"}) ||
         option.name.starts_with("-X");
}

}  // namespace

bool NvccOption::is(std::initializer_list<std::string_view> names) const { return std::ranges::count(names, name) > 0; }

std::vector<NvccOption> nvcc_options(std::span<const std::string> flags) {
  std::vector<NvccOption> options;
  for (std::size_t index = 0; index < flags.size(); ++index) {
    const std::string& flag = flags[index];
    const bool is_short = flag.size() > 2 && flag[0] == '-' && contains("DUIO", flag.substr(1, 1));
    const std::size_t end = is_short ? 2 : flag.find('=');
    NvccOption option{.name = flag.substr(0, end)};
    if (end != std::string::npos) {
      option.value = flag.substr(flag[end] == '=' ? end + 1 : end);
    } else if (takes_value(option) && index + 1 < flags.size()) {
      option.value = flags[++index];
    }
    options.push_back(std::move(option));
  }
  return options;
}

Arguments with_nvcc_variables(const Request& request, const Source& source) {
  Arguments flags;
  const auto add_variable = [&](const char* name) {
    const std::string text = variable(request.environment, name);
    for (const std::string_view word : split(text, ' ')) {
      if (!word.empty()) flags.emplace_back(word);
    }
  };
  add_variable("NVCC_PREPEND_FLAGS");
  std::ranges::move(with_leading_flags(request.nvcc, source.flags), std::back_inserter(flags));
  add_variable("NVCC_APPEND_FLAGS");
  return flags;
}

Arguments nvcc_defaults(const Arguments& defaults, const Arguments& flags) {
  const auto short_name = [](const NvccOption& option) -> std::string {
    if (option.is({"--optimize"})) return "-O";
    if (option.is({"--relocatable-device-code"})) return "-rdc";
    return option.name.substr(option.name.starts_with("--") ? 1 : 0);
  };
  const std::vector<NvccOption> given = nvcc_options(flags);
  Arguments needed = defaults;
  std::erase_if(needed, [&](const std::string& flag) {
    return std::ranges::count(given, short_name(nvcc_options({&flag, 1}).at(0)), short_name) > 0;
  });
  return needed;
}

}  // namespace fatwood
