#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/path.h"
#include "plan/plan.h"

namespace fatwood {

// Whether a command is cl or clang-cl. A request whose C++ compiler is one has flags in their spelling, has nvcc work
// with them, and is linked by the linker that comes with them.
[[nodiscard]] bool is_msvc(const Arguments& compiler);

// Always plain: slices cannot be verified without the real compiler.
[[nodiscard]] UnitPlan plan_for_msvc(const Request& request, const Source& source);

// What follows the flags in the command of cl or clang-cl. It lists the headers in `dependency_file`, in a form that
// does not depend on the language that the compiler speaks.
[[nodiscard]] Arguments msvc_compile_arguments(const Arguments& compiler, const fs::path& source,
                                               const fs::path& object, const fs::path& dependency_file);

// The source and the headers in what cl writes for /sourceDependencies. Empty for any other text.
[[nodiscard]] std::vector<fs::path> parse_source_dependencies(std::string_view json);

[[nodiscard]] Arguments msvc_link_command(const Request& request, const Arguments& objects, const std::string& output);

// The linker, and each path at which it may look for a library that the flags name, up to the first that is there.
[[nodiscard]] std::vector<fs::path> msvc_link_inputs(const Request& request);

// The command of cl or link. If it is too long for Windows, its arguments move to a response file in the folder.
[[nodiscard]] Arguments within_windows_limit(const Arguments& command, const fs::path& folder);

}  // namespace fatwood
