#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/steps/steps.h"
#include "slicer/slice.h"

namespace fatwood {

// pybind11's core as an object of its own, which serves all modules with the same headers and flags.
class Core {
 public:
  // Sets the options for a slice that leaves the core out, if the unit can be linked with one.
  Core(Session& session, const Unit& unit, slicer::Options& options, const Cancellation& cancellation);

  // Finds the object or compiles it. Any thread may call these.
  void prepare(const Cancellation& cancellation);
  // Removes the symbols that it defines, and returns whether there were any.
  bool resolve(std::vector<std::string>& undefined, const Cancellation& cancellation);

  // Adds it to a unit's result, if resolve has found a use for it.
  void add_to(ActionResult& result) const;

 private:
  [[nodiscard]] ActionResult compile(const Cancellation& cancellation) const;
  [[nodiscard]] slicer::Slice slice() const;
  [[nodiscard]] bool can_stand_alone(std::string_view object, std::string_view text, const slicer::Slice& slice) const;

  Session& session_;
  const Unit& unit_;
  slicer::Options options_;  // for its own slice
  std::string_view headers_;
  Digest key_;
  std::mutex mutex_;
  std::optional<ActionResult> result_;  // without outputs if there can be no core
  bool is_used_ = false;
};

}  // namespace fatwood
