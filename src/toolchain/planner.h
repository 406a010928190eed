#pragma once

#include <cstddef>

#include "plan/plan.h"
#include "toolchain/probe.h"

namespace fatwood {

// Plans the request's source at a position, with the toolchain that it calls for. Throws Error(missing_tool).
[[nodiscard]] UnitPlan plan_source(const Request& request, std::size_t position, const Prober& prober);

}  // namespace fatwood
