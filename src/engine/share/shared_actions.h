#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "action/action_cache.h"
#include "engine/share/remotes.h"

namespace fatwood {

// The remotes as a tier of the action cache, for any number of threads. A result holds wherever all that its tool read
// is the same, at the same paths.
class SharedActions {
 public:
  // Without remotes it does nothing.
  SharedActions(Remotes* remotes, const Surroundings& here, const BuildOptions& options);

  [[nodiscard]] bool can_fetch() const { return can_fetch_; }
  [[nodiscard]] bool can_offer() const { return remotes_ != nullptr && remotes_->is_writable(); }
  // `seconds` is how long the action is expected to take. The outputs are in the store when `accept` is asked.
  [[nodiscard]] std::optional<ActionResult> fetch(const Digest& key, double seconds, const ActionCache::Accept& accept,
                                                  const Cancellation& cancellation);
  void offer(const Digest& key, const ActionResult& result) const;

 private:
  [[nodiscard]] std::optional<Inputs> inputs_here(std::string_view fingerprints, const Remotes::Offer& offer);

  Remotes* remotes_;
  Surroundings here_;
  bool can_fetch_;
  std::mutex mutex_;
  std::map<Digest, std::optional<Inputs>> checked_;  // a file's kernels all have the same
};

}  // namespace fatwood
