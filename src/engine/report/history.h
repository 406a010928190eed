#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/options.h"
#include "engine/report/reports.h"
#include "plan/request.h"
#include "store/store.h"

namespace fatwood {

// The last build of a name that had anything to run. It serves `explain`, and tells the next build what changed and
// what each step is likely to cost.
struct History {
  Request request;  // stored with only those variables that the tools heed, since others may hold secrets
  Digest tools;
  bool slice = true;
  std::vector<UnitReport> units;
  std::vector<StepReport> steps;
  std::string error;
  double seconds = 0;
  std::int64_t ended_ns = 0;
  std::vector<std::string> not_kept;  // a sentence for each result that the next process will have to make again

  // With the variables that tools heed as they were, and all others as this process has them.
  [[nodiscard]] Request request_for_now() const;
  [[nodiscard]] const StepReport* find_step(const fs::path& source, std::string_view name) const;
};

void write_history(const Store& store, History history);
[[nodiscard]] std::optional<History> read_history(const Store& store, std::string_view name);
// The latest first.
[[nodiscard]] std::vector<History> read_histories(const Store& store);

// Why a source has no result under its key: what differs between its request and that of the last build.
[[nodiscard]] std::string what_differs(const std::optional<History>& last, const History& now, const Source& source);

}  // namespace fatwood
