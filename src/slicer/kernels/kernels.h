#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "slicer/kernels/kernel_text.h"

namespace fatwood::slicer {

struct KeptText;

// The kernels of one view of a slice, for compiling them apart. A definition is known by its place in the text.
// It holds until the slice is widened.
class Kernels {
 public:
  // With `positions`, a kernel's code depends on the files, lines and columns of its text.
  Kernels(const KeptText& kept, bool positions);
  Kernels(Kernels&&) noexcept;
  ~Kernels();

  // Why kernels that are compiled apart could mean something else than together; empty if they cannot.
  [[nodiscard]] std::string why_together() const;
  // Throws CannotSlice.
  [[nodiscard]] KernelText text() const;
  // The same without the host's code and all that only it needs, for kernels that these expressions instantiate.
  [[nodiscard]] KernelText lean_text(std::span<const std::string> addresses) const;

  // Covers all that the code of a kernel with this mangled name can depend on. Most edits leave it as it is.
  [[nodiscard]] Digest digest(std::size_t definition, std::string_view symbol);
  // Whether it may use a static variable of a device function. All that do have to be compiled together.
  [[nodiscard]] bool has_state(std::size_t definition, std::string_view symbol);
  // How much work it is to compile that kernel, roughly in tokens.
  [[nodiscard]] std::size_t weight(std::size_t definition, std::string_view symbol);
  // A generous guess at that for all kernels, before it is known which there are.
  [[nodiscard]] std::size_t guess_weight();

  // Whether one of the user's kernels may be a template that nothing instantiates. Only cudafe++ parses those.
  [[nodiscard]] bool may_have_unused_template() const;

  // Whether a function or a variable outside any function is declared on that line, and is named elsewhere.
  [[nodiscard]] bool is_named_elsewhere(std::string_view name, std::uint32_t line) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fatwood::slicer
