#pragma once

#include <cstdint>

#include "flags/parser.h"
#include "plan/plan.h"
#include "toolchain/probe.h"

namespace fatwood {

enum class Family : std::uint8_t { gcc, clang, unknown };

struct HostCompiler {
  Family family = Family::unknown;
  Fingerprints tools;  // the driver, any wrappers, and the compiler proper
};

// Throws Error(missing_tool).
[[nodiscard]] HostCompiler probe_host_compiler(const Command& compiler, const Prober& prober);

[[nodiscard]] UnitPlan plan_cxx(const Request& request, const Source& source, const Prober& prober);

}  // namespace fatwood
