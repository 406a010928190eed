#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "build/entries.h"
#include "build/keys.h"
#include "store/lease.h"

namespace fatwood {

// The search for a fresh entry under one key. It can be taken up again, after waiting for another builder.
class Search {
 public:
  Search(std::string_view kind, const Digest& key) : kind_(kind), key_(key) {}

  [[nodiscard]] const Digest& key() const { return key_; }
  // Why the newest entry would not do; empty if there was none.
  [[nodiscard]] const std::string& cause() const { return cause_; }

  // Looks at the entries that it has not seen yet. It does not look at their outputs, but puts back the
  // side outputs of the one that it returns.
  [[nodiscard]] std::optional<Entry> next(const Store& store, Freshness& freshness);
  // The same, but only an entry whose outputs are intact will do. `found` is an earlier result of next, if any.
  [[nodiscard]] std::optional<Entry> next_intact(const Surroundings& here, std::optional<Entry> found = {});

 private:
  std::string_view kind_;
  Digest key_;
  std::set<std::int64_t> seen_;
  std::string cause_;
};

// What the store has for a request. Making one starts no process.
struct Lookup {
  Lookup(const Request& request, const RequestKeys& keys, Store where);

  Store store;
  std::shared_ptr<const Lease> lease;
  std::vector<Search> searches;  // one per source
  std::vector<std::optional<Entry>> units;
  std::optional<Entry> product;  // intact
  bool adopted = false;          // whether the product was built elsewhere, so that the units mean nothing

  // The objects in link order. All units must be there.
  [[nodiscard]] std::vector<Digest> objects() const;
};

// Where to build and look if the user's store cannot be written.
[[nodiscard]] Store spare_store(const Request& request);

}  // namespace fatwood
