#include "bindings/ninja.h"

#include <nanobind/stl/vector.h>

#include <algorithm>

#include "bindings/in_engine.h"
#include "frontend/ninja/run.h"

namespace fatwood::bindings {
namespace {

// Returns the files that are left for ninja itself.
std::vector<fs::path> run_ninja_file(const fs::path& file, const fs::path& folder, nb::handle host_methods,
                                     bool verbose, unsigned jobs) {
  Host host(host_methods);
  const std::string name = file.parent_path().filename();
  return in_engine(name, nb::none(), host, [&](const frontend::Caller& caller, BuildOptions& options) {
    if (verbose) options.log = [&](std::string_view text) { host.tell("log", text); };
    if (!verbose) options.progress = [&](std::string_view text) { host.tell("progress", text); };
    if (jobs > 0) options.jobs = std::min(jobs, 1024U);
    const frontend::ninja::Division division = frontend::ninja::divide_work(file, folder, caller.environment);
    std::vector<fs::path> left;
    for (const auto& [path, reason] : division.for_ninja) {
      if (options.no_compile) {
        throw Error(ErrorKind::missing_tool, "FATWOOD_NO_COMPILE is 1, and only ninja can build this, as " + reason);
      }
      report(path.parent_path().filename().native(), options,
             {.units = {{.source = path, .mode = Mode::plain, .reason = "it is left to ninja, as " + reason}}});
      left.push_back(path);
    }
    frontend::ninja::build_libraries(division.libraries, options);
    return left;
  });
}

}  // namespace

void define_ninja_functions(nb::module_& module) { module.def("run_ninja_file", &run_ninja_file); }

}  // namespace fatwood::bindings
