#include "build/lookup.h"

#include <algorithm>

namespace fatwood {

std::optional<Entry> Search::next(const Store& store, Freshness& freshness) {
  for (Entry& entry : read_entries(store, kind_, key_)) {
    if (!seen_.insert(entry.made_ns).second) continue;
    auto change = freshness.first_change(entry.inputs);
    if (!change) change = restore(entry.side_outputs, store);
    if (!change) return std::move(entry);
    if (cause_.empty()) cause_ = *change;
  }
  return std::nullopt;
}

std::optional<Entry> Search::next_intact(const Surroundings& here, std::optional<Entry> found) {
  const Store& store = here.store;
  Freshness freshness(here);
  if (!found) found = next(store, freshness);
  for (; found; found = next(store, freshness)) {
    if (std::ranges::all_of(found->outputs, [&](const Digest& output) { return store.has_blob(output); })) break;
    cause_ = "its result in the store is gone or damaged";
  }
  return found;
}

Lookup::Lookup(const Request& request, const RequestKeys& keys, Store where)
    : store(std::move(where)), lease(std::make_shared<Lease>(store)) {
  const Surroundings here{store, request.environment, request.working_directory};
  Freshness freshness(here);
  for (std::size_t position = 0; position < request.sources.size(); ++position) {
    units.push_back(searches.emplace_back(unit_entries, keys.unit(position)).next(store, freshness));
  }
  if (std::ranges::all_of(units, [](const auto& unit) { return unit.has_value(); })) {
    Search link(link_entries, keys.link(objects()));
    product = link.next_intact(here, link.next(store, freshness));
  }
  if (product) return;
  product = Search(adopted_entries, keys.whole()).next_intact(here);
  adopted = product.has_value();
}

std::vector<Digest> Lookup::objects() const {
  std::vector<Digest> all;
  for (const auto& unit : units) all.insert(all.end(), unit->outputs.begin(), unit->outputs.end());
  return all;
}

Store spare_store(const Request& request) { return Store(request.working_directory / "fatwood-store"); }

}  // namespace fatwood
