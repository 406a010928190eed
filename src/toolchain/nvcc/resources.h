#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace fatwood {

// What a kernel uses of the GPU. All but the registers are bytes.
struct Resources {
  std::uint64_t registers = 0;
  std::uint64_t spill_stores = 0;
  std::uint64_t spill_loads = 0;
  std::uint64_t stack = 0;
  std::uint64_t shared = 0;
};

// By the kernels' mangled names, from the output of `ptxas -v`.
[[nodiscard]] std::map<std::string, Resources> read_resources(std::string_view output);

// One kernel's part of the output of `nvdisasm --print-code`; empty if there is none.
[[nodiscard]] std::string_view disassembly_of(std::string_view kernel, std::string_view output);

}  // namespace fatwood
