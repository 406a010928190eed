#include "engine/kernels/batches.h"

#include <algorithm>
#include <map>

namespace fatwood {

std::vector<Batch> make_batches(const DeviceCode& code, std::span<const std::size_t> kernels) {
  // Those that no selection can tell apart go together.
  std::map<std::pair<std::size_t, std::uint64_t>, std::size_t> positions;
  std::vector<std::pair<std::size_t, Batch>> groups;
  std::size_t weight = 0;
  for (const std::size_t position : kernels) {
    const Kernel& kernel = code.kernels[position];
    const std::uint64_t selector = code.text.definitions[kernel.tag.definition].can_nest ? kernel.tag.selector : 0;
    const auto [group, is_new] = positions.try_emplace({kernel.tag.definition, selector}, groups.size());
    if (is_new) groups.emplace_back();
    groups[group->second].first += kernel.weight + 1;
    groups[group->second].second.push_back(position);
    weight += kernel.weight;
  }
  if (groups.empty()) return {};

  // Sixteen cores are common, and one has the host's code to compile.
  constexpr std::size_t usual_count = 15;
  constexpr std::size_t most_in_a_batch = 24;
  const std::size_t most = usual_count * (1 + groups.size() / (usual_count * most_in_a_batch));
  std::vector<Batch> batches(std::clamp<std::size_t>(weight / batch_weight, 1, std::min(most, groups.size())));
  std::vector<std::size_t> loads(batches.size());
  // Neighbours tend to cost alike, and so go to different batches.
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.first; });
  for (const auto& [load, members] : groups) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += load;
    Batch& batch = batches[lightest - loads.begin()];
    batch.insert(batch.end(), members.begin(), members.end());
  }
  return batches;
}

Selection selection_of(const DeviceCode& code, const Batch& batch) {
  Selection selection;
  for (const std::size_t position : batch) {
    selection[code.kernels[position].tag.definition].insert(code.kernels[position].tag.selector);
  }
  std::set<std::size_t> partial;
  for (const auto& [symbol, tag, reach, weight] : code.kernels) {
    const auto chosen = selection.find(tag.definition);
    const bool can_nest = code.text.definitions[tag.definition].can_nest;
    if (can_nest && chosen != selection.end() && !chosen->second.contains(tag.selector)) partial.insert(tag.definition);
  }
  for (auto& [definition, selectors] : selection) {
    if (!partial.contains(definition)) selectors.clear();
  }
  return selection;
}

}  // namespace fatwood
