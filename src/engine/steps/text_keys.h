#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/digest.h"

namespace fatwood {

// What a step's key need not hold of preprocessed text. Raw string literals are always kept whole, whatever their
// lines look like.

enum class Positions : std::uint8_t { kept, dropped };

// The digest of the text without what stands under `#if 0`, where cudafe++ puts device code. With positions dropped,
// also without empty lines, and without the files and lines that markers name, but for those of each __builtin_LINE.
[[nodiscard]] Digest digest_of_code(std::string_view text, Positions positions);

// As take_token, but for preprocessed text, whose line markers it passes by.
std::string_view take_code_token(std::string_view& text);

// For text as it was written: without its comments and white space.
[[nodiscard]] Digest digest_of_tokens(std::string_view text);

// The text with nothing but line breaks and markers in the bodies of its kernels, which the host never sees. A body
// that is unusual in any way stays.
[[nodiscard]] std::string without_kernel_bodies(std::string_view text);

// Whether the code can learn its own file name or line number from the compiler, and not only from the preprocessor.
// An assert that learns only its own does not count.
[[nodiscard]] bool observes_positions(std::string_view text, bool for_clang);

// Whether the code has the assembler read a file, of which no list of dependencies knows.
[[nodiscard]] bool includes_in_assembly(std::string_view text);

}  // namespace fatwood
