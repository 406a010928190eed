#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/process.h"
#include "frontend/release.h"

namespace fatwood::kernels {

// An entry of `cuda-capabilities`, such as 8.0, 9.0a or 12.1+PTX.
struct CudaTarget {
  frontend::Release number;
  std::string suffix;  // "a" runs on that GPU alone, "f" on its family
  bool ptx = false;

  [[nodiscard]] static std::optional<CudaTarget> parse(std::string_view text);
  [[nodiscard]] std::string text() const;

  friend bool operator==(const CudaTarget&, const CudaTarget&) = default;
  friend bool operator<(const CudaTarget& left, const CudaTarget& right);
};

using CudaTargets = std::vector<CudaTarget>;

// What a published kernel is built for with this toolkit.
[[nodiscard]] CudaTargets published_targets(const frontend::Release& toolkit);

// The entries of a kernel table that serve the wanted GPUs, or the wanted ones themselves if it has no entries. A table
// that serves none still has to define its symbols, so it gets its oldest entry. Empty if the toolkit knows none.
[[nodiscard]] CudaTargets choose_targets(const CudaTargets& declared, const CudaTargets& wanted,
                                         const frontend::Release& toolkit);

// Sorted, without repeats.
[[nodiscard]] Arguments gencode_flags(const CudaTargets& targets);

// The same choice for `rocm-archs`. With nothing wanted, it is among those that kernels are published for.
[[nodiscard]] std::vector<std::string> choose_rocm_targets(const std::vector<std::string>& declared,
                                                           std::vector<std::string> wanted);

}  // namespace fatwood::kernels
