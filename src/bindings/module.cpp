// fatwood._engine: private to the Python package, and described by python/fatwood/_engine.pyi.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "bindings/arguments.h"
#include "bindings/errors.h"
#include "bindings/file_build.h"
#include "bindings/host.h"
#include "bindings/in_engine.h"
#include "bindings/kernel_repo.h"
#include "bindings/module_build.h"
#include "bindings/ninja.h"
#include "build/build.h"
#include "frontend/batch.h"
#include "frontend/cluster.h"
#include "frontend/extension.h"
#include "toolchain/fingerprint.h"
#include "toolchain/hints.h"

namespace nb = nanobind;

namespace fatwood::bindings {
namespace {

using namespace frontend;  // NOLINT(google-build-using-namespace)

// `again` is for an extension that a batch has built and reported already.
Extension build_from_python(nb::handle python_call, nb::handle install, nb::handle host_methods,
                            const std::vector<Version>& loaded, const std::string& unused_name, bool verbose,
                            bool again) {
  const TorchCall call = read_call(python_call);
  Host host(host_methods);
  return in_engine(call.name, install, host, [&](const Caller& caller, BuildOptions& options) {
    if (verbose) options.log = [&](std::string_view text) { host.tell("log", text); };
    if (!verbose) options.progress = [&](std::string_view text) { host.tell("progress", text); };
    if (again) {
      options.rebuild = false;
      options.report.clear();
    }
    return build_extension(call, caller, options, loaded, unused_name);
  });
}

void build_batch_from_python(const std::vector<std::pair<nb::handle, bool>>& calls, nb::handle install,
                             nb::handle host_methods, std::optional<double> seconds_each, nb::handle ended) {
  std::vector<BatchItem> items;
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < calls.size(); ++position) {
    try {
      items.push_back({read_call(calls[position].first), calls[position].second});
      positions.push_back(position);
    } catch (const nb::builtin_exception& error) {
      ended(position, nb::handle(PyExc_TypeError)(error.what()));
    }
  }
  Host host(host_methods);
  const auto tell_end = [&](std::size_t index, const std::exception_ptr& failure) {
    host.keeping_exceptions(
        [&] { ended(positions[index], failure ? to_exception(failure, items[index].call.name) : nb::none()); });
  };
  in_engine("", install, host, [&](const Caller& caller, BuildOptions& options) {
    options.log = [&](std::string_view text) { host.tell("log", text); };
    build_batch(items, caller, options, {seconds_each, tell_end});
    return true;
  });
}

// For the engine's functions of a call, a caller and options.
template <typename Function>
auto apply_to_call(nb::handle python_call, nb::handle install, nb::handle host_methods, bool again, Function function) {
  const TorchCall call = read_call(python_call);
  Host host(host_methods);
  return in_engine(call.name, install, host, [&](const Caller& caller, BuildOptions& options) {
    options.rebuild &= !again;
    return function(call, caller, options);
  });
}

template <typename Action>
void with_options(const Action& action) {
  Host nobody{nb::none()};
  in_engine("", nb::none(), nobody, [&](const Caller&, BuildOptions& options) {
    options.notice = nullptr;
    action(options);
    return true;
  });
}

void define_cluster_functions(nb::module_& module) {
  module.def("find", [](nb::handle call, nb::handle install, nb::handle host, bool again) {
    return apply_to_call(call, install, host, again, find_extension);
  });
  module.def("describe_compilers", [](nb::handle call, nb::handle install, nb::handle host) {
    return apply_to_call(call, install, host, true, describe_compilers);
  });
  module.def("export_extension", [](nb::handle call, nb::handle install, nb::handle host) {
    const std::string bundle = apply_to_call(call, install, host, true, export_extension);
    return nb::bytes(bundle.data(), bundle.size());
  });
  module.def("import_extension", [](const nb::bytes& bundle) {
    const std::string_view bytes(bundle.c_str(), bundle.size());
    with_options([&](const BuildOptions& options) { import_extension(bytes, options); });
  });
  module.def("report_failure", [](const nb::bytes& name, const nb::bytes& error) {
    const std::string_view name_text(name.c_str(), name.size());
    const std::string_view error_text(error.c_str(), error.size());
    with_options([&](const BuildOptions& options) { report_failure(name_text, options, error_text, 0); });
  });
  module.def("tool_variables", [] {
    std::vector<std::string> names;
    for (const auto& [name, value] : tool_variables(current_environment())) names.push_back(name);
    return names;
  });
}

}  // namespace
}  // namespace fatwood::bindings

NB_MODULE(_engine, module) {  // NOLINT(performance-unnecessary-value-param)
  using fatwood::frontend::Extension;
  using fatwood::frontend::Registrations;
  using fatwood::frontend::Version;

  // The package holds these objects until the interpreter ends, and they own nothing but memory.
  nb::set_leak_warnings(false);
  module.attr("version") = FATWOOD_VERSION;
  nb::class_<Version>(module, "Version")
      .def_ro("module_name", &Version::module_name)
      .def_ro("digest", &Version::digest);
  nb::class_<Registrations>(module, "Registrations")
      .def_ro("libraries", &Registrations::libraries)
      .def_ro("fragments", &Registrations::fragments)
      .def_ro("any", &Registrations::any)
      .def_ro("opaque", &Registrations::opaque);
  nb::class_<Extension>(module, "Extension")
      .def_ro("version", &Extension::version)
      .def_ro("visible", &Extension::visible)
      .def_ro("loadable", &Extension::loadable)
      .def_ro("registrations", &Extension::registrations);
  module.def("build", &fatwood::bindings::build_from_python);
  module.def("build_batch", &fatwood::bindings::build_batch_from_python, nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg());
  fatwood::bindings::define_cluster_functions(module);
  fatwood::bindings::define_file_build(module);
  fatwood::bindings::define_kernel_repos(module);
  fatwood::bindings::define_ninja_functions(module);
  fatwood::bindings::define_module_build(module);
  module.def("hint_for", [](const nb::bytes& output) { return fatwood::hint_for({output.c_str(), output.size()}); });
}
