#include "sdk/cuda/target.h"

#include <fmt/format.h>

#include <set>
#include <tuple>

namespace fatwood {

std::optional<CudaTarget> CudaTarget::parse(std::string_view text) {
  constexpr std::string_view with_ptx = "+PTX";
  CudaTarget target{.ptx = text.ends_with(with_ptx)};
  if (target.ptx) text.remove_suffix(with_ptx.size());
  if (text.ends_with('a') || text.ends_with('f')) target.suffix = text.substr(text.size() - 1);
  text.remove_suffix(target.suffix.size());
  const auto number = parse_release(text);
  if (!number || text.size() < 3 || text.find('.') != text.size() - 2) return std::nullopt;
  target.number = *number;
  return target;
}

std::string CudaTarget::text() const { return to_string(number) + suffix + (ptx ? "+PTX" : ""); }

bool operator<(const CudaTarget& left, const CudaTarget& right) {
  return std::tie(left.number, left.suffix, left.ptx) < std::tie(right.number, right.suffix, right.ptx);
}

std::string CudaTarget::nvcc_number() const { return fmt::format("{}{}{}", number.first, number.second, suffix); }

Arguments gencode_flags(const CudaTargets& targets) {
  std::set<std::string> flags;
  for (const CudaTarget& target : targets) {
    const std::string number = target.nvcc_number();
    flags.insert(fmt::format("-gencode=arch=compute_{0},code=sm_{0}", number));
    if (target.ptx) flags.insert(fmt::format("-gencode=arch=compute_{0},code=compute_{0}", number));
  }
  return {flags.begin(), flags.end()};
}

}  // namespace fatwood
