#include "frontend/kernel_repo/capabilities.h"

#include <algorithm>
#include <set>

#include "base/text.h"

namespace fatwood::kernels {
namespace {

CudaTargets targets_in(std::string_view list) {
  CudaTargets targets;
  for (const std::string_view item : split(list, ' ')) targets.push_back(CudaTarget::parse(item).value());
  return targets;
}

// Repos list GPUs that a toolkit has dropped, that it does not know yet, and that never were.
bool toolkit_knows(const CudaTarget& target, const Release& toolkit) {
  const auto [major, minor] = target.number;
  if (major == 11) return minor == 0 && toolkit >= Release(13, 0);
  if (toolkit >= Release(13, 0)) return target.number >= Release(7, 5) && target.number != Release(10, 1);
  const bool came_with_12_9 = target.suffix == "f" || target.number == Release(10, 3) || target.number > Release(12, 0);
  return major < 10 || toolkit >= Release(12, came_with_12_9 ? 9 : 8);
}

bool runs_on(const CudaTarget& entry, const Release& gpu) {
  if (entry.suffix == "a") return entry.number == gpu;
  return entry.number <= gpu && (entry.number.first == gpu.first || (entry.ptx && entry.suffix.empty()));
}

}  // namespace

CudaTargets published_targets(const Release& toolkit) {
  if (toolkit >= Release(13, 0)) return targets_in("7.5 8.0 8.6 8.7 8.9 9.0 10.0 11.0 12.0 12.1+PTX");
  if (toolkit >= Release(12, 8)) return targets_in("7.0 7.2 7.5 8.0 8.6 8.7 8.9 9.0 10.0 10.1 12.0+PTX");
  return targets_in("7.0 7.2 7.5 8.0 8.6 8.7 8.9 9.0+PTX");
}

CudaTargets choose_targets(const CudaTargets& declared, const CudaTargets& wanted, const Release& toolkit) {
  if (declared.empty()) return wanted;
  std::set<CudaTarget> known;
  for (const CudaTarget& entry : declared) {
    if (toolkit_knows(entry, toolkit)) known.insert(entry);
  }
  std::set<CudaTarget> chosen;
  for (const CudaTarget& gpu : wanted) {
    // In this order the last that runs is the nearest, and of equals the one with a suffix.
    const auto best =
        std::find_if(known.rbegin(), known.rend(), [&](const CudaTarget& entry) { return runs_on(entry, gpu.number); });
    if (best == known.rend()) continue;
    for (const CudaTarget& entry : known) {
      const bool is_twin = entry.number == best->number && entry.suffix.empty() == best->suffix.empty();
      if (is_twin && runs_on(entry, gpu.number)) chosen.insert(entry);
    }
  }
  if (chosen.empty() && !known.empty()) return {*known.begin()};
  return {chosen.begin(), chosen.end()};
}

std::vector<std::string> choose_rocm_targets(const std::vector<std::string>& declared,
                                             std::vector<std::string> wanted) {
  if (wanted.empty()) {
    wanted = {"gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1101", "gfx1200", "gfx1201"};
  }
  if (declared.empty()) return wanted;
  std::erase_if(wanted, [&](const std::string& name) {
    return std::ranges::count(declared, name.substr(0, name.find(':'))) == 0;
  });
  return wanted.empty() ? std::vector{declared.front()} : wanted;
}

}  // namespace fatwood::kernels
