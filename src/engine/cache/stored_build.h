#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "action/action_cache.h"
#include "engine/cache/request_actions.h"
#include "store/lease.h"

namespace fatwood {

// What the store has for a request. Making one starts no process.
struct StoredBuild {
  StoredBuild(const Request& request, const RequestActions& actions, Store where);

  Store store;
  std::shared_ptr<const Lease> lease;
  std::vector<Query> queries;  // one per source
  std::vector<std::optional<ActionResult>> units;
  std::optional<ActionResult> product;  // intact
  bool adopted = false;                 // whether the product was built elsewhere, so that the units mean nothing

  // The objects in link order. All units must be there.
  [[nodiscard]] std::vector<Digest> objects() const;
  // That the tools took to make the product, which must be there.
  [[nodiscard]] double seconds() const;
};

}  // namespace fatwood
