#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/process.h"
#include "sdk/release.h"

namespace fatwood {

// An item of TORCH_CUDA_ARCH_LIST or of `cuda-capabilities`, such as 8.0, 9.0a or 12.1+PTX.
struct CudaTarget {
  Release number;
  std::string suffix;  // "a" runs on that GPU alone, "f" on its family
  bool ptx = false;

  [[nodiscard]] static std::optional<CudaTarget> parse(std::string_view text);
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string nvcc_number() const;  // such as 90a

  friend bool operator==(const CudaTarget&, const CudaTarget&) = default;
  friend bool operator<(const CudaTarget& left, const CudaTarget& right);
};

using CudaTargets = std::vector<CudaTarget>;

// Sorted, without repeats.
[[nodiscard]] Arguments gencode_flags(const CudaTargets& targets);

}  // namespace fatwood
