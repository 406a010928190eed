#include "engine/cache/stored_build.h"

#include <algorithm>

namespace fatwood {

StoredBuild::StoredBuild(const Request& request, const RequestActions& actions, Store where)
    : store(std::move(where)), lease(std::make_shared<Lease>(store)) {
  const Surroundings here{store, request.environment, request.working_directory};
  const ActionCache cache(here);
  Freshness freshness(here);
  // The objects are needed only if the product is missing, and are checked then.
  const auto unchecked = [](const ActionResult&) { return true; };
  for (std::size_t position = 0; position < request.sources.size(); ++position) {
    units.push_back(cache.find(queries.emplace_back(actions.unit(position)), unchecked, freshness));
  }
  if (std::ranges::all_of(units, [](const auto& unit) { return unit.has_value(); })) {
    Query link(actions.link(objects()));
    product = cache.find(link, {}, freshness);
  }
  if (product) return;
  Query whole(actions.whole());
  product = cache.find(whole);
  adopted = product.has_value();
}

double StoredBuild::seconds() const {
  double all = product->seconds;
  for (const auto& unit : units) all += adopted ? 0 : unit->seconds;
  return all;
}

std::vector<Digest> StoredBuild::objects() const {
  std::vector<Digest> all;
  for (const auto& unit : units) all.insert(all.end(), unit->outputs.begin(), unit->outputs.end());
  return all;
}

}  // namespace fatwood
