#include "sdk/rocm/architectures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "flags/editing.h"
#include "sdk/cuda/architectures.h"

namespace fatwood {
namespace {

constexpr std::string_view offload_option = "--offload-arch=";

// A processor, such as gfx90a or gfx11-generic, and features, such as :xnack-.
bool is_amd_target(std::string_view item) {
  const auto parts = split(item, ':');
  const auto is_feature = [](std::string_view part) {
    return part.size() > 1 && contains("+-", part.substr(part.size() - 1));
  };
  const std::string_view processor = parts[0];
  const bool is_numbered = processor.starts_with("gfx") && parse_number(processor.substr(3, 1)) &&
                           processor.find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyz-") == std::string::npos;
  return (is_numbered || processor == "amdgcnspirv") && std::all_of(parts.begin() + 1, parts.end(), is_feature);
}

// Without their features, so that the code runs however the GPUs are set up.
Arguments processors_of(const VisibleAmdGpus& visible_gpus) {
  Arguments processors;
  for (const std::string& gpu : visible_gpus()) processors.push_back(gpu.substr(0, gpu.find(':')));
  if (processors.empty()) {
    throw NoArchitecture(
        "No AMD GPU is visible and no architecture is named, so there is nothing to build for. Name one, for example "
        "PYTORCH_ROCM_ARCH=gfx90a, or --arch gfx90a for `fatwood build`.");
  }
  std::ranges::sort(processors);
  return processors;
}

// The gfx names that a command prints. Empty if it cannot run.
Arguments targets_printed_by(const Command& command) {
  if (!find_program(command.arguments[0], command.environment, command.working_directory)) return {};
  const ProcessResult result = run_briefly(command);
  Arguments targets = result.ok() ? listed_items({result.standard_output, result.standard_error}) : Arguments();
  // gfx000 is the CPU.
  std::erase_if(targets, [](const std::string& word) { return word == "gfx000" || !is_amd_target(word); });
  return targets;
}

}  // namespace

Arguments ask_rocm_for_gpus(const RocmToolkit& toolkit, const Environment& environment) {
  for (const char* tool :
       {"llvm/bin/amdgpu-arch", "lib/llvm/bin/amdgpu-arch", "bin/amdgpu-arch", "bin/rocm_agent_enumerator"}) {
    if (Arguments gpus = targets_printed_by({{toolkit.home / tool}, {}, environment}); !gpus.empty()) return gpus;
  }
  return {};
}

Arguments amd_architectures(Arguments items, const Environment& environment, const VisibleAmdGpus& visible_gpus) {
  items = listed_items(items.empty() ? Arguments{variable(environment, "PYTORCH_ROCM_ARCH")} : items);
  if (items.empty()) items = {"native"};
  Arguments architectures;
  for (const std::string& item : items) {
    if (item != "native" && !is_amd_target(item)) {
      throw Error(ErrorKind::bad_value,
                  fmt::format("Unknown ROCm arch ({}). Name one such as gfx90a, gfx942:xnack- or native; `rocminfo` "
                              "shows those of a machine's GPUs.",
                              item));
    }
    for (const std::string& name : item == "native" ? processors_of(visible_gpus) : Arguments{item}) {
      if (std::ranges::count(architectures, name) == 0) architectures.push_back(name);
    }
  }
  return architectures;
}

Arguments offload_flags(const Arguments& architectures) {
  Arguments flags;
  for (const std::string& architecture : architectures) flags.push_back(std::string(offload_option) + architecture);
  return flags;
}

bool names_amd_architecture(const Arguments& flags) {
  return std::ranges::any_of(flags, [](const std::string& flag) {
    return flag.starts_with(offload_option) || flag.starts_with("--amdgpu-target=");
  });
}

Arguments without_native_offload(const Arguments& flags, const VisibleAmdGpus& visible_gpus) {
  Arguments resolved;
  for (const std::string& flag : flags) {
    const bool is_native = flag.starts_with(offload_option) && contains(flag, "native");
    append(resolved, is_native
                         ? offload_flags(amd_architectures({flag.substr(offload_option.size())}, {}, visible_gpus))
                         : Arguments{flag});
  }
  return resolved;
}

void throw_if_amd_architecture_refused(std::string_view output, const Request& request) {
  if (request.hipcc.empty()) return;
  while (!output.empty()) {
    const std::string_view line = trim(take_line(output));
    const bool refuses = contains(line, "invalid target ID") || contains(line, "unsupported HIP gpu architecture") ||
                         contains(line, "cannot find ROCm device library for gfx");
    if (!refuses || line.find("error: ") > line.find(' ') + 1) continue;
    Command question{request.hipcc, request.working_directory, request.environment};
    append(question.arguments, {"--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus"});
    const std::string known = fmt::to_string(fmt::join(targets_printed_by(question), " "));
    throw Error(ErrorKind::bad_value,
                fmt::format("Unknown ROCm arch or GPU not supported: {}\n{}Name another architecture, or a newer ROCm "
                            "in ROCM_HOME.",
                            line.substr(line.find("error: ") + 7),
                            known.empty() ? "" : fmt::format("{} builds for {}.\n", request.hipcc[0], known)));
  }
}

}  // namespace fatwood
