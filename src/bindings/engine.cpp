// fatwood._engine: private to the Python package, and described by python/fatwood/_engine.pyi.

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/secrets.h"
#include "bindings/cluster.h"
#include "bindings/errors.h"
#include "bindings/extension.h"
#include "bindings/file_build.h"
#include "bindings/gil.h"
#include "bindings/kernel_repo.h"
#include "bindings/module_build.h"
#include "bindings/ninja.h"
#include "engine/chores.h"
#include "engine/options.h"
#include "plan/module_name.h"
#include "toolchain/hints.h"

namespace nb = nanobind;

namespace {

bool switch_of(bool (*read)(const fatwood::Environment&)) {
  try {
    return read(fatwood::current_environment());
  } catch (const fatwood::Error& error) {
    throw nb::value_error(error.what());
  }
}

}  // namespace

NB_MODULE(_engine, module) {  // NOLINT(performance-unnecessary-value-param)
  // The package holds these objects until the interpreter ends, and they own nothing but memory.
  nb::set_leak_warnings(false);
  module.attr("version") = FATWOOD_VERSION;
  fatwood::bindings::define_extensions(module);
  fatwood::bindings::define_cluster_functions(module);
  fatwood::bindings::define_file_build(module);
  fatwood::bindings::define_kernel_repos(module);
  fatwood::bindings::define_ninja_functions(module);
  fatwood::bindings::define_module_build(module);
  nb::class_<fatwood::Chores>(module, "Chores").def("run", [](fatwood::Chores& chores, nb::handle is_unwanted) {
    std::vector<std::string> warnings;
    {
      const fatwood::bindings::WithoutGil others_may_run;
      warnings = chores.run([&] {
        const fatwood::bindings::WithGil gil;
        return nb::cast<bool>(is_unwanted());
      });
    }
    nb::list lines;
    for (const std::string& warning : warnings) lines.append(fatwood::bindings::to_python(warning));
    return lines;
  });
  module.def("is_lazy", [] { return switch_of(&fatwood::BuildOptions::is_lazy); });
  module.def("is_disabled", [] { return switch_of(&fatwood::BuildOptions::is_disabled); });
  module.def("needs_local_build", [] { return switch_of(&fatwood::BuildOptions::needs_local_build); });
  module.def("versioned_name",
             [](const std::string& name, unsigned version) { return fatwood::versioned_name(name, version); });
  module.def("secret_variables", [] { return fatwood::secret_variables(fatwood::current_environment()); });
  module.def("hint_for", [](const nb::bytes& output) { return fatwood::hint_for({output.c_str(), output.size()}); });
}
