#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace fatwood::object {

struct MachineCode {
  std::string instructions;  // without the places of the variables that they name
  std::uint64_t registers = 0;
  std::uint64_t shared_bytes = 0;

  friend bool operator==(const MachineCode&, const MachineCode&) = default;
};

// The kernels that ptxas made, by their mangled names. Throws Error(damaged).
[[nodiscard]] std::map<std::string, MachineCode> kernels_of_cubin(std::string_view cubin);

}  // namespace fatwood::object
