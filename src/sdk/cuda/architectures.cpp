#include "sdk/cuda/architectures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <utility>

#include "base/process.h"
#include "base/text.h"
#include "flags/editing.h"
#include "flags/nvcc.h"

namespace fatwood {
namespace {

// Names are replaced as text, so a compound one comes before its first half.
constexpr auto families = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"Kepler+Tesla", "3.7"},
    {"Kepler", "3.5+PTX"},
    {"Maxwell+Tegra", "5.3"},
    {"Maxwell", "5.0;5.2+PTX"},
    {"Pascal", "6.0;6.1+PTX"},
    {"Volta+Tegra", "7.2"},
    {"Volta", "7.0+PTX"},
    {"Turing", "7.5+PTX"},
    {"Ampere+Tegra", "8.7"},
    {"Ampere", "8.0;8.6+PTX"},
    {"Ada", "8.9+PTX"},
    {"Hopper", "9.0+PTX"},
    {"Blackwell+Tegra", "11.0"},
    {"Blackwell", "10.0;10.3;12.0;12.1+PTX"},
    {"Rubin", "10.7+PTX"},
});

Error unknown_architecture(std::string_view item, std::string_view advice) {
  return {ErrorKind::bad_value, fmt::format("Unknown CUDA arch ({}) or GPU not supported. {}", item, advice)};
}

CudaTarget parse_item(std::string_view item) {
  if (const auto target = CudaTarget::parse(item)) return *target;
  throw unknown_architecture(item, "Items of TORCH_CUDA_ARCH_LIST look like 8.0, 9.0a, 10.0f, 8.6+PTX or Hopper.");
}

// In the form of TORCH_CUDA_ARCH_LIST: sm_90a is 9.0a, and compute_90 is 9.0+PTX.
std::string as_capability(const std::string& architecture) {
  if (!architecture.starts_with("sm_") && !architecture.starts_with("compute_")) return architecture;
  std::string version = architecture.substr(architecture.find('_') + 1);
  const std::size_t digits = std::min(version.find_first_not_of("0123456789"), version.size());
  const std::string suffix = version.substr(digits);
  if (digits < 2 || (!suffix.empty() && suffix != "a" && suffix != "f")) {
    throw Error(ErrorKind::bad_value,
                fmt::format("Unknown CUDA arch ({}). Name one such as sm_90, sm_90a or compute_80.", architecture));
  }
  return version.insert(digits - 1, ".") + (architecture.starts_with("compute_") ? "+PTX" : "");
}

CudaTargets listed_architectures(const Environment& environment) {
  std::string list(trim(variable(environment, "TORCH_CUDA_ARCH_LIST")));
  if (list == "native") return {};
  for (const auto& [name, items] : families) list = replace_all(list, name, items);
  std::ranges::replace(list, ' ', ';');
  CudaTargets architectures;
  for (const std::string_view item : split(list, ';')) {
    if (!item.empty()) architectures.push_back(parse_item(item));
  }
  return architectures;
}

CudaTargets architectures_of(const std::vector<Capability>& gpus) {
  if (gpus.empty()) throw NoArchitecture();
  const Capability newest = std::ranges::max(gpus);
  CudaTargets targets;
  for (const Capability& gpu : gpus) targets.push_back({.number = {gpu.major, gpu.minor}, .ptx = gpu == newest});
  return targets;
}

// Such as "7.5 8.0 12.1". Empty if nvcc does not say.
std::string supported_architectures(const Request& request) {
  Command command{request.nvcc, request.working_directory, request.environment};
  command.arguments.emplace_back("--list-gpu-arch");
  const ProcessResult listing = run_briefly(command);
  std::set<std::uint64_t> numbers;
  for (const std::string_view line : split(listing.standard_output, '\n')) {
    if (const auto number = parse_number(replace_all(trim(line), "compute_", ""))) numbers.insert(*number);
  }
  std::string text;
  for (const std::uint64_t number : numbers) text += fmt::format(" {}.{}", number / 10, number % 10);
  return std::string(trim(text));
}

}  // namespace

NoArchitecture::NoArchitecture()
    : Error(ErrorKind::bad_value,
            "No GPU is visible and TORCH_CUDA_ARCH_LIST names no architecture, so there is nothing to build for. "
            "Set it, for example TORCH_CUDA_ARCH_LIST=9.0, or put -gencode in extra_cuda_cflags.") {}

CudaTargets wanted_architectures(const Environment& environment, const VisibleGpus& visible_gpus) {
  const CudaTargets listed = listed_architectures(environment);
  return listed.empty() ? architectures_of(visible_gpus()) : listed;
}

Arguments architecture_flags(const Arguments& own_flags, const Environment& environment,
                             const VisibleGpus& visible_gpus) {
  if (names_cuda_architecture(own_flags)) return {};
  return gencode_flags(wanted_architectures(environment, visible_gpus));
}

void throw_if_architecture_refused(std::string_view output, const Request& request) {
  if (request.nvcc.empty() || !contains(output, "Unsupported gpu architecture")) return;
  for (const CudaTarget& architecture : listed_architectures(request.environment)) {
    if (contains(output, fmt::format("_{}'", architecture.nvcc_number()))) {
      throw unknown_architecture(
          architecture.text(),
          fmt::format(
              "{} builds for {}. Name one of those, in TORCH_CUDA_ARCH_LIST or as an argument, or use another toolkit.",
              request.nvcc.back(), supported_architectures(request)));
    }
  }
}

std::vector<Capability> ask_driver_for_gpus(const Environment& environment) {
  std::vector<Capability> gpus;
  const Command question{{"nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"}, {}, environment};
  const std::string answer = find_program("nvidia-smi", environment) ? run_briefly(question).standard_output : "";
  for (const std::string_view line : split(answer, '\n')) {
    const auto number = parse_number(replace_all(trim(line), ".", ""));
    if (number) gpus.push_back({static_cast<int>(*number / 10), static_cast<int>(*number % 10)});
  }
  if (gpus.empty()) {
    throw NoArchitecture("No NVIDIA GPU is visible and no architecture is named. Name one, for example --arch sm_90.");
  }
  return gpus;
}

Environment with_architectures(Environment environment, const Arguments& names) {
  Arguments items = listed_items(names);
  std::ranges::transform(items, items.begin(), as_capability);
  if (items.size() > 1 && std::ranges::count(items, "native") > 0) {
    throw Error(ErrorKind::bad_value, "For CUDA, `native` must be the only architecture. Name the others' instead.");
  }
  if (!items.empty()) environment["TORCH_CUDA_ARCH_LIST"] = fmt::to_string(fmt::join(items, ";"));
  return environment;
}

}  // namespace fatwood
