#pragma once

#include <string>
#include <string_view>

namespace fatwood {

inline constexpr std::string_view old_libstdcxx_fix =
    "In conda, update it: conda install -c conda-forge libstdcxx-ng. Elsewhere, take the old one out of "
    "LD_LIBRARY_PATH, or name an older compiler in CXX and CC.";

// If what a compiler, the linker, the loader or the CUDA runtime printed shows that parts of the installation do not go
// together: which, and how to mend it. Otherwise an empty string.
[[nodiscard]] std::string hint_for(std::string_view output);

// The output unchanged, and then the hint on a line of its own, if there is one.
[[nodiscard]] std::string with_hint(std::string_view output, std::string_view hint);

}  // namespace fatwood
