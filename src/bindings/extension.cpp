#include "bindings/extension.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings/arguments.h"
#include "bindings/in_engine.h"
#include "driver/extension/extension.h"

namespace fatwood::bindings {
namespace {

// `again` is for an extension that a batch has built and reported already.
Extension build_from_python(nb::handle python_call, nb::handle install, nb::handle host_methods,
                            const std::vector<Version>& loaded, const std::string& unused_name, bool verbose,
                            bool again) {
  const TorchCall call = read_call(python_call);
  Host host(host_methods);
  return in_engine(call.name, install, host, [&](const Caller& caller, BuildOptions& options) {
    host.follow(options, verbose);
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

}  // namespace

void define_extensions(nb::module_& module) {
  nb::class_<Version>(module, "Version")
      .def_ro("module_name", &Version::module_name)
      .def_ro("digest", &Version::digest);
  nb::class_<Registrations>(module, "Registrations")
      .def_ro("libraries", &Registrations::libraries)
      .def_ro("any", &Registrations::any);
  nb::class_<Extension>(module, "Extension")
      .def_ro("version", &Extension::version)
      .def_ro("visible", &Extension::visible)
      .def_ro("loadable", &Extension::loadable)
      .def_ro("registrations", &Extension::registrations);
  module.def("load_operators", [](const fs::path& library) -> nb::object {
    const auto failure = load_operators(library);
    return failure ? nb::object(to_python(*failure)) : nb::none();
  });
  module.def("build", &build_from_python);
  module.def("build_batch", &build_batch_from_python, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace fatwood::bindings
