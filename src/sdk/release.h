#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace fatwood {

// The major and minor number of a release of torch, CUDA, ROCm or a library.
using Release = std::pair<int, int>;

// From "12", "12.8" or "12.8.1". Nothing for any other text.
[[nodiscard]] std::optional<Release> parse_release(std::string_view text);
[[nodiscard]] std::string to_string(const Release& release);

}  // namespace fatwood
