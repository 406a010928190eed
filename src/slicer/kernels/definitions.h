#pragma once

#include <span>
#include <string>
#include <vector>

#include "slicer/emit/cuts.h"
#include "slicer/kernels/kernel_text.h"

namespace fatwood::slicer {

// A view as it is written out.
struct KeptText {
  const Index& index;
  std::span<const Cut> cuts;

  [[nodiscard]] bool has(Position position) const;
};

// The kernels that have their bodies, in order.
[[nodiscard]] std::vector<DeclarationId> kernel_definitions(const KeptText& kept);

// Why kernels that are compiled apart could mean something else than together; empty if they cannot.
[[nodiscard]] std::string why_kernels_stay_together(const KeptText& kept);

// Throws CannotSlice.
[[nodiscard]] KernelText take_apart(const KeptText& kept, std::span<const DeclarationId> kernels);

// For each, a generous guess at how many kernels are made of it.
[[nodiscard]] std::vector<std::size_t> guess_instantiations(const KeptText& kept,
                                                            std::span<const DeclarationId> kernels);

}  // namespace fatwood::slicer
