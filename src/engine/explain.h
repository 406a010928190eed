#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/build.h"
#include "engine/report/history.h"

namespace fatwood {

// These speak of the last build of a name that had anything to run, and return lines of text for people. For a name
// that the store does not know they throw Error(bad_value), which lists those it knows.

[[nodiscard]] History require_history(std::string_view name, const BuildOptions& options);

// Each file's mode, why it was compiled, why it fell back, and where the time went.
[[nodiscard]] std::string explain_build(std::string_view name, const BuildOptions& options);

// The same build's steps as a trace for Perfetto.
[[nodiscard]] std::string trace_build(std::string_view name, const BuildOptions& options);

// For each file, why the declarations called `declaration` are kept, or that they are cut. Runs the preprocessors.
[[nodiscard]] std::string explain_declaration(std::string_view name, std::string_view declaration,
                                              const BuildOptions& options);

// Whether it made something that the store does not have. False for a name that it does not know.
[[nodiscard]] bool was_not_kept(std::string_view name, const BuildOptions& options);

// The names that can be explained, the latest first.
[[nodiscard]] std::vector<std::string> built_names(const BuildOptions& options);

}  // namespace fatwood
