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

  [[nodiscard]] bool has(Position position) const { return is_kept(cuts, position); }
};

// The kernels that have their bodies, in order.
[[nodiscard]] std::vector<DeclarationId> kernel_definitions(const KeptText& kept);

[[nodiscard]] bool may_run_on_device(const Index& index, const Declaration& function);
// A kernel gets nothing from a host function's body but through its mangled name: a lambda or a type, which it defines.
[[nodiscard]] bool device_can_see_body(const Index& index, const Declaration& function);
// Whether it is a device function, or holds a device lambda, with a static variable that can change. The compiler folds
// such a variable away unless it sees both a write and a read.
[[nodiscard]] bool has_device_state(const Index& index, const Declaration& function);

// Why kernels that are compiled apart could mean something else than together; empty if they cannot.
[[nodiscard]] std::string why_kernels_stay_together(const KeptText& kept);

// Throws CannotSlice.
[[nodiscard]] KernelText take_apart(const KeptText& kept, std::span<const DeclarationId> kernels);

// How often a kernel is named.
struct KernelMentions {
  std::size_t in_templates = 0;
  std::size_t elsewhere = 0;
};
[[nodiscard]] std::vector<KernelMentions> count_mentions(const KeptText& kept, std::span<const DeclarationId> kernels);

// The names that the user's text declares outside functions, and spells nowhere else.
[[nodiscard]] std::string unused_names(const Index& index);

}  // namespace fatwood::slicer
