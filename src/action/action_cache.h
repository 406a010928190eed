#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "action/action.h"
#include "deps/inputs.h"

namespace fatwood {

// Files that flags have a tool write besides its output: coverage notes, split debugging information, listings, maps.
struct SideOutput {
  std::string path;  // absolute
  Digest blob;
};

struct ActionResult {
  std::vector<Digest> outputs;  // blobs
  std::string printed;
  Inputs inputs;       // what the tool turned out to read
  Digest exact;        // for a step, all that its action leaves out
  bool plain = false;  // whether the user's own command made it
  std::int64_t made_ns = now_ns();
  std::vector<SideOutput> side_outputs;
  double seconds = 0;  // that the tools took
};

// The search for an action's result. It can be taken up again, and does not look twice at one that was stale.
struct Query {
  explicit Query(const Action& action) : key(action.digest()) {}
  explicit Query(const Digest& key) : key(key) {}

  Digest key;
  double seconds = 0;  // that the action is expected to take, if its result is to travel
  std::set<std::int64_t> stale;
  Reason cause;  // why the newest result would not do; empty if there was none
};

// The results of actions, in the store. An action has several, so that undoing an edit finds the old one. Any number of
// threads and processes may use it.
class ActionCache {
 public:
  // Whether a result will do, if its inputs hold. Without one, its outputs must be intact.
  using Accept = std::function<bool(const ActionResult&)>;

  explicit ActionCache(const Surroundings& here) : here_(here) {}

  // The newest result whose inputs hold. Its side outputs are put back. Several searches may share a `freshness`.
  [[nodiscard]] std::optional<ActionResult> find(Query& query, const Accept& accept = {}) const;
  [[nodiscard]] std::optional<ActionResult> find(Query& query, const Accept& accept, Freshness& freshness) const;
  [[nodiscard]] bool is_intact(const ActionResult& result) const;

  // Takes the place of a result with the same inputs, or else of the oldest of too many. Does nothing if it is
  // uncacheable.
  void keep(const Digest& key, const ActionResult& result) const;

  struct Outcome {
    ActionResult result;
    bool ran = false;
  };
  // Of all who want the same at one time, only the first runs it. `waiting` is as for Store::lock.
  [[nodiscard]] Outcome find_or_run(Query& query, const std::function<ActionResult()>& run,
                                    const Cancellation& cancellation, const Accept& accept = {},
                                    const std::function<void(const std::string& holder)>& waiting = {}) const;

 private:
  Surroundings here_;
};

}  // namespace fatwood
