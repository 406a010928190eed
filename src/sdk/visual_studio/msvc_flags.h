#pragma once

#include <span>
#include <string>

#include "plan/request.h"

namespace fatwood {

// Keeps the linker from dropping torch_cuda, which registers the CUDA kernels, if nothing else of it is called.
inline constexpr std::string_view torch_cuda_anchor = "-INCLUDE:?warp_size@cuda@at@@YAHXZ";

// The words of flags as torch's users write them on Windows: an element with a space in it is one word, and
// backslashes are ordinary characters.
[[nodiscard]] Arguments windows_flag_words(std::span<const std::string> flags);

// What torch gives to every run of cl, and the same for nvcc to hand on, with the warnings that nvcc is to keep quiet.
[[nodiscard]] Arguments common_msvc_flags();
[[nodiscard]] Arguments common_msvc_flags_for_nvcc();

// Turns a request whose flags are spelled for GCC into one for MSVC: -O3 into /O2, -lcublas into cublas.lib. Flags that
// mean nothing there, such as -fPIC, go. Those that are spelled for MSVC already stay.
void respell_for_msvc(Request& request);

}  // namespace fatwood
