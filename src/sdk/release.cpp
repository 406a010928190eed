#include "sdk/release.h"

#include <fmt/format.h>

#include <vector>

#include "base/text.h"

namespace fatwood {

std::optional<Release> parse_release(std::string_view text) {
  constexpr std::uint64_t largest = 999'999;
  std::vector<int> numbers;
  for (const std::string_view part : split(text, '.')) {
    const auto number = parse_number(part);
    if (!number || *number > largest) return std::nullopt;
    numbers.push_back(static_cast<int>(*number));
  }
  return Release(numbers[0], numbers.size() > 1 ? numbers[1] : 0);
}

std::string to_string(const Release& release) { return fmt::format("{}.{}", release.first, release.second); }

}  // namespace fatwood
