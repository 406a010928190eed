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
    host.follow(options, verbose);
    if (jobs > 0) options.jobs = std::min(jobs, BuildOptions::most_jobs);
    return frontend::ninja::run(file, folder, caller.environment, options);
  });
}

}  // namespace

void define_ninja_functions(nb::module_& module) { module.def("run_ninja_file", &run_ninja_file); }

}  // namespace fatwood::bindings
