#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fatwood {

// Splits text at white space as a POSIX shell does, and consumes quotes and backslashes. Nothing is expanded or run:
// `$`, `*` and `;` are ordinary characters. Throws Error(bad_value) if a quote is left open.
[[nodiscard]] std::vector<std::string> split_shell_words(std::string_view text);

// Text that a shell, or split_shell_words, reads back as these words.
[[nodiscard]] std::string quote_shell_word(std::string_view word);
[[nodiscard]] std::string join_shell_words(std::span<const std::string> words);

// The same for Windows, where each program splits its own command line by the rules of the C run-time library.
[[nodiscard]] std::vector<std::string> split_windows_words(std::string_view text);
[[nodiscard]] std::string join_windows_words(std::span<const std::string> words);

}  // namespace fatwood
