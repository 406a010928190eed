#include "engine/kernels/batches.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace fatwood {
namespace {

std::size_t text_size(const slicer::KernelText& text) {
  std::size_t size = text.rest.size();
  for (const slicer::KernelDefinition& definition : text.definitions) size += definition.before.size();
  return size;
}

// With so much text for the device alone, as of CUTLASS, most of a batch's time and memory goes into templates that
// all kernels share.
bool shares_much(const DeviceCode& code) {
  return code.lean_text.rest.empty() ? text_size(code.text) > std::size_t{3} << 20
                                     : text_size(code.lean_text) > std::size_t{2} << 20;
}

std::size_t count_batches(const DeviceCode& code, std::size_t groups, std::size_t weight, unsigned cores,
                          double share) {
  // Weights say little of the time. Where batches are cheap, more of them make up for that.
  constexpr double surplus = 4;
  constexpr std::size_t most_dear = 8;
  // One of many cores is left for the host's code.
  const std::size_t most = shares_much(code) ? std::min<std::size_t>(cores, most_dear) : cores - (cores > 8 ? 1 : 0);
  const auto due = static_cast<std::size_t>(std::lround(cores * share * (shares_much(code) ? 1 : surplus)));
  return std::max<std::size_t>(std::min({most, due, groups, weight / batch_weight}), 1);
}

}  // namespace

bool is_heavy(const DeviceCode& code) {
  std::size_t weight = 0;
  for (const Kernel& kernel : code.kernels) weight += kernel.weight;
  return is_worth_splitting(weight);
}

double expected_seconds_of(const DeviceCode& code, const Batch& batch) {
  std::size_t weight = batch_weight;
  for (const std::size_t position : batch) weight += code.kernels[position].weight;
  return 1e-3 * static_cast<double>(weight);
}

std::uint64_t expected_memory_of_batch(const DeviceCode& code) {
  return shares_much(code) ? std::uint64_t{4} << 30 : (std::uint64_t{128} << 20) + 150 * text_size(code.text);
}

std::vector<Batch> make_batches(const DeviceCode& code, std::span<const std::size_t> kernels, unsigned cores,
                                double share) {
  // Those go together that have state, or that no selection can tell apart.
  std::map<std::pair<std::size_t, std::uint64_t>, std::size_t> positions;
  std::vector<std::pair<std::size_t, Batch>> groups;
  std::size_t weight = 0;
  for (const std::size_t position : kernels) {
    const Kernel& kernel = code.kernels[position];
    const std::uint64_t selector = code.text.definitions[kernel.tag.definition].can_nest ? kernel.tag.selector : 0;
    const std::size_t definition = kernel.has_state ? code.text.definitions.size() : kernel.tag.definition;
    const auto [group, is_new] = positions.try_emplace({definition, kernel.has_state ? 0 : selector}, groups.size());
    if (is_new) groups.emplace_back();
    groups[group->second].first += kernel.weight + 1;
    groups[group->second].second.push_back(position);
    weight += kernel.weight;
  }
  if (groups.empty()) return {};

  std::vector<Batch> batches(count_batches(code, groups.size(), weight, cores, share));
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

Batch with_all_state(const DeviceCode& code, Batch batch) {
  const auto has_state = [&](std::size_t position) { return code.kernels[position].has_state; };
  if (std::erase_if(batch, has_state) == 0) return batch;
  for (std::size_t position = 0; position < code.kernels.size(); ++position) {
    if (has_state(position)) batch.push_back(position);
  }
  return batch;
}

Selection selection_of(const DeviceCode& code, const Batch& batch) {
  Selection selection;
  for (const std::size_t position : batch) {
    selection[code.kernels[position].tag.definition].insert(code.kernels[position].tag.selector);
  }
  std::set<std::size_t> partial;
  for (const Kernel& kernel : code.kernels) {
    const KernelTag& tag = kernel.tag;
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
