#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "slicer/kernels/kernel_text.h"

// The texts that have nvcc's front ends compile some kernels and not others.
namespace fatwood {

// What tells a kernel from the others of its file. A few of one definition may have the same.
struct KernelTag {
  std::size_t definition = 0;
  std::uint64_t selector = 0;  // a hash of its __PRETTY_FUNCTION__
};

// By definition: the selectors of the kernels to compile, or none for all.
using Selection = std::map<std::size_t, std::set<std::uint64_t>>;

[[nodiscard]] std::string with_all_kernels(const slicer::KernelText& text);
// With `parses_templates`, the bodies of the user's templates are still parsed. Only cudafe++ does that to one that
// nothing instantiates.
[[nodiscard]] std::string with_empty_kernels(const slicer::KernelText& text, bool parses_templates);
// Each kernel has nothing but its tag, and so do those that a selection leaves out.
[[nodiscard]] std::string with_tagged_kernels(const slicer::KernelText& text);
[[nodiscard]] std::string with_selected_kernels(const slicer::KernelText& text, const Selection& selection);

// Expressions for the kernels that a stub registers, by their symbols, as far as the source could spell them too.
[[nodiscard]] std::map<std::string_view, std::string> addresses_in(std::string_view stub);
[[nodiscard]] std::size_t count_kernels(std::string_view stub);
// The qualified names of the variables that it registers, other than CCCL's empty function objects.
[[nodiscard]] std::vector<std::string> variables_in(std::string_view stub);
// With those too, where it lacks them.
[[nodiscard]] std::string with_function_objects(std::string ptx, std::string_view stub);
// Whether two stubs have the same kernels and variables, but for those objects.
[[nodiscard]] bool registers_the_same(std::string_view one, std::string_view other);
// Text for the end of a file that instantiates those.
[[nodiscard]] std::string instantiating(const std::vector<std::string>& addresses);

// From a kernel's PTX; nothing if it has its real body.
[[nodiscard]] std::optional<KernelTag> tag_in(std::string_view ptx);

}  // namespace fatwood
