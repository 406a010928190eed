#include "bindings/ninja.h"

#include <nanobind/stl/vector.h>

#include <algorithm>

#include "bindings/in_engine.h"
#include "driver/flashinfer.h"
#include "export/ninja_text.h"

namespace fatwood::bindings {
namespace {

// Returns the files that are left for ninja itself.
std::vector<fs::path> run_ninja_file(const fs::path& file, const fs::path& folder, nb::handle host_methods,
                                     bool verbose, unsigned jobs) {
  Host host(host_methods);
  const std::string name = file.parent_path().filename();
  return in_engine(name, nb::none(), host, [&](const Caller& caller, BuildOptions& options) {
    host.follow(options, verbose);
    if (jobs > 0) options.jobs = std::min(jobs, BuildOptions::most_jobs);
    return ninja::run(file, folder, caller.environment, options);
  });
}

}  // namespace

void define_ninja_functions(nb::module_& module) {
  module.def("run_ninja_file", &run_ninja_file);
  for (const auto& [name, escape] : {std::pair("ninja_value", &ninja_value), std::pair("ninja_path", &ninja_path)}) {
    module.def(name, [function = escape](const nb::bytes& text) {
      const std::string escaped = function({text.c_str(), text.size()});
      return nb::bytes(escaped.data(), escaped.size());
    });
  }
}

}  // namespace fatwood::bindings
