#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/build.h"

// One build at a time, in memory, from one machine to another.
namespace fatwood {

// The name and digest of each compiler, assembler and linker that the request would find.
[[nodiscard]] std::vector<std::string> describe_compilers(const Request& request, const BuildOptions& options);

// A bundle of what the store has for the request, which may be nothing.
[[nodiscard]] std::string bundle_of(const Request& request, const BuildOptions& options);

// Builds those again as a new process would want them: with all their kernels if their last build was lazy, and as
// their first version. No names stand for all that were lazy.
void complete_builds(const std::vector<std::string>& names, const BuildOptions& options);

void import_bundle(std::string_view bundle, const BuildOptions& options);

}  // namespace fatwood
