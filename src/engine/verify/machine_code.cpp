#include "engine/verify/machine_code.h"

#include <fmt/format.h>

#include "base/system.h"
#include "object/cubin.h"
#include "toolchain/nvcc/shard_steps.h"

namespace fatwood {
namespace {

// An internal kernel's name has the module's id, and shortly before that a length that counts it in.
std::string without_module_id(std::string name, std::string_view id) {
  constexpr std::string_view digits = "0123456789";
  for (std::size_t at = 0; !id.empty() && (at = name.find(id, at)) != std::string::npos;) {
    const std::size_t length_end = name.find_last_of(digits, at) + 1;
    const std::size_t length = length_end == 0 ? 0 : name.find_last_not_of(digits, length_end - 1) + 1;
    name.replace(length, at + id.size() - length, "@");
    at = length;
  }
  return name;
}

}  // namespace

std::vector<std::string> machine_code_differences(const Step& assembly, const Witness& plain, const Unit& unit,
                                                  const Workspace& product) {
  const std::string own_id = module_id_of(unit.plan);
  std::map<std::string, object::MachineCode> own;
  for (const std::string& file : product.names()) {
    if (!file.ends_with(assembly.outputs.at(0))) continue;
    for (auto& [name, code] : object::kernels_of_cubin(product.content(file))) {
      own[without_module_id(name, own_id)] = std::move(code);
    }
  }
  std::vector<std::string> differences;
  for (const auto& [name, code] : object::kernels_of_cubin(plain.code.at(assembly.outputs.at(0)))) {
    const auto found = own.find(without_module_id(name, plain.module_id));
    if (found != own.end() && found->second == code) continue;
    const auto describe = [](const object::MachineCode& one) {
      return fmt::format("{} bytes, {} registers and {} of shared memory", one.instructions.size(), one.registers,
                         one.shared_bytes);
    };
    const std::string how = found == own.end() ? "is missing"
                                               : fmt::format("has other code, with {}, where nvcc's has {}",
                                                             describe(found->second), describe(code));
    differences.push_back(fmt::format("the kernel {} {}", demangle(name).value_or(name), how));
  }
  return differences;
}

}  // namespace fatwood
