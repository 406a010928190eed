#pragma once

#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/steps/steps.h"
#include "slicer/slice.h"

namespace fatwood {

// A core as an object of its own, which serves all sources with the same headers and flags.
class Core {
 public:
  // Adds its functions to the options, for a slice that leaves them out, if the unit can be linked with it.
  Core(Session& session, const Unit& unit, slicer::CoreKind kind, slicer::Options& options,
       const Cancellation& cancellation);

  // Whether the slice's code probably calls it, so that it is worth having before the object tells.
  [[nodiscard]] bool is_expected(const slicer::Slice& slice) const;
  // Finds the object or compiles it. Any thread may call these.
  void prepare(const Cancellation& cancellation);
  // Removes the symbols that it defines. If there were any, returns its functions.
  std::span<const std::uint32_t> resolve(std::vector<std::string>& undefined, const Cancellation& cancellation);

  // Adds it to a unit's result, if resolve has found a use for it.
  void add_to(ActionResult& result) const;

 private:
  [[nodiscard]] ActionResult compile(const Cancellation& cancellation);
  [[nodiscard]] std::string separated(std::string text, Inputs& inputs, const Cancellation& cancellation) const;
  [[nodiscard]] slicer::Slice slice() const;
  [[nodiscard]] bool can_stand_alone(std::string_view object, std::string_view text, const slicer::Slice& slice) const;

  Session& session_;
  const Unit& unit_;
  slicer::Options options_;  // for its own slice
  std::string_view headers_;
  std::vector<std::uint32_t> functions_;
  std::optional<slicer::Slice> slice_;  // if it was made to find the functions, until it is compiled
  Digest key_;
  std::mutex mutex_;
  std::optional<ActionResult> result_;  // without outputs if there can be no core
  bool is_used_ = false;
};

using Cores = std::list<Core>;

}  // namespace fatwood
