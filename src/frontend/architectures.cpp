#include "frontend/architectures.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <utility>

#include "base/process.h"
#include "base/text.h"

namespace fatwood::frontend {
namespace {

constexpr std::string_view with_ptx = "+PTX";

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

struct Architecture {
  std::string item;    // as written: "9.0a+PTX"
  std::string number;  // as nvcc has it: "90a"
  bool ptx = false;
};

Error unknown_architecture(std::string_view item, std::string_view advice) {
  return {ErrorKind::bad_value, fmt::format("Unknown CUDA arch ({}) or GPU not supported. {}", item, advice)};
}

Architecture parse_item(std::string_view item) {
  const bool ptx = item.ends_with(with_ptx);
  const std::string_view version = item.substr(0, item.size() - (ptx ? with_ptx.size() : 0));
  const bool has_suffix = version.ends_with('a') || version.ends_with('f');
  const auto digits = split(version.substr(0, version.size() - (has_suffix ? 1 : 0)), '.');
  if (digits.size() != 2 || !parse_number(digits[0]) || !parse_number(digits[1]) || digits[1].size() != 1) {
    throw unknown_architecture(item, "Items of TORCH_CUDA_ARCH_LIST look like 8.0, 9.0a, 10.0f, 8.6+PTX or Hopper.");
  }
  return {std::string(item), replace_all(version, ".", ""), ptx};
}

std::vector<Architecture> listed_architectures(const Environment& environment) {
  std::string list(trim(variable(environment, "TORCH_CUDA_ARCH_LIST")));
  if (list == "native") return {};
  for (const auto& [name, items] : families) list = replace_all(list, name, items);
  std::ranges::replace(list, ' ', ';');
  std::vector<Architecture> architectures;
  for (const std::string_view item : split(list, ';')) {
    if (!item.empty()) architectures.push_back(parse_item(item));
  }
  return architectures;
}

std::vector<Architecture> architectures_of(const std::vector<Capability>& gpus) {
  if (gpus.empty()) throw NoArchitecture();
  const Capability newest = std::ranges::max(gpus);
  std::vector<Architecture> architectures;
  architectures.reserve(gpus.size());
  for (const Capability& gpu : gpus) {
    architectures.push_back(parse_item(fmt::format("{}.{}{}", gpu.major, gpu.minor, gpu == newest ? with_ptx : "")));
  }
  return architectures;
}

// Such as "7.5 8.0 12.1". Empty if nvcc does not say.
std::string supported_architectures(const Request& request) {
  Command command{request.nvcc, request.working_directory, request.environment};
  command.arguments.emplace_back("--list-gpu-arch");
  const ProcessResult listing = run_process(command);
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

Arguments wanted_architectures(const Environment& environment, const VisibleGpus& visible_gpus) {
  std::vector<Architecture> architectures = listed_architectures(environment);
  if (architectures.empty()) architectures = architectures_of(visible_gpus());
  Arguments items;
  for (const Architecture& architecture : architectures) items.push_back(architecture.item);
  return items;
}

bool names_architecture(std::string_view word) {
  const std::string_view option = word.substr(0, word.find('='));
  return option == "-gencode" || option == "--generate-code" || option == "-arch" || option == "--gpu-architecture";
}

Arguments architecture_flags(const Arguments& own_flags, const Environment& environment,
                             const VisibleGpus& visible_gpus) {
  if (std::ranges::any_of(own_flags, names_architecture)) return {};
  std::set<std::string> flags;
  for (const std::string& item : wanted_architectures(environment, visible_gpus)) {
    const Architecture architecture = parse_item(item);
    flags.insert(fmt::format("-gencode=arch=compute_{0},code=sm_{0}", architecture.number));
    if (architecture.ptx) flags.insert(fmt::format("-gencode=arch=compute_{0},code=compute_{0}", architecture.number));
  }
  return {flags.begin(), flags.end()};
}

void throw_if_architecture_refused(std::string_view output, const Request& request) {
  if (request.nvcc.empty() || !contains(output, "Unsupported gpu architecture")) return;
  for (const Architecture& architecture : listed_architectures(request.environment)) {
    if (contains(output, fmt::format("_{}'", architecture.number))) {
      throw unknown_architecture(architecture.item,
                                 fmt::format("{} builds for {}. Change TORCH_CUDA_ARCH_LIST, or use another toolkit.",
                                             request.nvcc.back(), supported_architectures(request)));
    }
  }
}

}  // namespace fatwood::frontend
