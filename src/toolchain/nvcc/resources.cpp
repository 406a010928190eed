#include "toolchain/nvcc/resources.h"

#include "base/text.h"

namespace fatwood {
namespace {

std::uint64_t number_before(std::string_view line, std::string_view unit) {
  if (!contains(line, unit)) return 0;
  line = line.substr(0, line.find(unit));
  return parse_number(line.substr(line.rfind(' ') + 1)).value_or(0);
}

}  // namespace

std::map<std::string, Resources> read_resources(std::string_view output) {
  std::map<std::string, Resources> kernels;
  std::string kernel;
  bool is_kernels_frame = false;
  for (const std::string_view line : split(output, '\n')) {
    if (contains(line, "Compiling entry function '")) kernel = split(line, '\'')[1];
    if (kernel.empty()) continue;
    Resources& used = kernels[kernel];
    if (is_kernels_frame) {
      used.stack = number_before(line, " bytes stack frame");
      used.spill_stores = number_before(line, " bytes spill stores");
      used.spill_loads = number_before(line, " bytes spill loads");
    } else if (contains(line, ": Used ")) {
      used.registers = number_before(line, " registers");
      used.shared = number_before(line, " bytes smem");
    }
    is_kernels_frame = line.ends_with("Function properties for " + kernel);
  }
  return kernels;
}

std::string_view disassembly_of(std::string_view kernel, std::string_view output) {
  const std::size_t label = output.find("\n.text." + std::string(kernel) + ":\n");
  if (label == std::string_view::npos) return {};
  output.remove_prefix(output.find('\n', label + 1) + 1);
  return output.substr(0, output.find("\n//----"));
}

}  // namespace fatwood
