#pragma once

#include <string_view>
#include <vector>

#include "engine/options.h"
#include "engine/report/reports.h"

namespace fatwood {

// Appends one line of JSON to the report file, if there is one. `error` is empty for a build that succeeded.
void append_report(std::string_view name, const BuildOptions& options, const std::vector<UnitReport>& units,
                   const std::vector<StepReport>& steps, double seconds, std::string_view error);

// The steps on a timeline, in the JSON format of trace events that Perfetto opens.
[[nodiscard]] std::string trace_of(const std::vector<UnitReport>& units, const std::vector<StepReport>& steps);

}  // namespace fatwood
