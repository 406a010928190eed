#pragma once

#include "base/process.h"
#include "toolchain/probe.h"

namespace fatwood {

// The environment of a developer prompt for x64: as it is if it is one already, and otherwise with the newest Visual
// Studio that vswhere knows and the newest Windows SDK in PATH, INCLUDE and LIB. vswhere's answer is kept in the store,
// so later calls start no process. Throws Error(missing_tool), which says what to install.
[[nodiscard]] Environment with_visual_studio(Environment environment, const Prober& prober);

// CXX if it is cl or clang-cl, and otherwise cl.
[[nodiscard]] Arguments msvc_compiler(const Environment& environment);

}  // namespace fatwood
