#pragma once

#include <cstdint>

#include "plan/plan.h"
#include "toolchain/probe.h"

namespace fatwood {

enum class Family : std::uint8_t { gcc, clang, unknown };

struct HostCompiler {
  Family family = Family::unknown;
  Stamps tools;  // the driver, any wrappers, and the compiler proper
};

// Throws Error(missing_tool).
[[nodiscard]] HostCompiler probe_host_compiler(const Command& compiler, const Prober& prober);

[[nodiscard]] UnitPlan plan_cxx(const Request& request, const Source& source, const Prober& prober);

// A command's own flags, as in CXX="g++ -m32", and then the others.
[[nodiscard]] Arguments with_leading_flags(const Arguments& command, const Arguments& flags);

}  // namespace fatwood
