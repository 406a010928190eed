#include "bindings/module_build.h"

#include "bindings/in_engine.h"
#include "bindings/read_field.h"
#include "driver/direct.h"

namespace fatwood::bindings {
namespace {

ModuleDescription read_description(nb::handle object) {
  ModuleDescription description;
  read(object, "name", description.name);
  read(object, "sources", description.sources);
  read(object, "extra_cflags", description.cflags);
  read(object, "extra_cuda_cflags", description.cuda_cflags);
  read(object, "extra_ldflags", description.ldflags);
  read(object, "extra_include_paths", description.include_paths);
  read(object, "system_include_paths", description.system_include_paths);
  read(object, "arch", description.architectures);
  read(object, "limited_api", description.limited_api);
  read(object, "device_link", description.device_link);
  read(object, "with_torch", description.with_torch);
  read(object, "flashinfer", description.flashinfer);
  read(object, "directory", description.directory);
  return description;
}

void build_module_from_python(nb::handle object, const fs::path& output, nb::handle install, nb::handle host_methods,
                              bool verbose) {
  const ModuleDescription description = read_description(object);
  TorchInstall without_torch;
  read(object, "python_headers", without_torch.python_headers);
  read(object, "python_prefix", without_torch.python_prefix);
  read(object, "site_packages", without_torch.package);
  without_torch.package /= "torch";
  Host host(host_methods);
  in_engine(description.name, install, host, [&](Caller caller, BuildOptions& options) {
    if (!description.with_torch) caller.torch = without_torch;
    host.follow(options, verbose);
    build_module(description, output, caller, options);
    return true;
  });
}

}  // namespace

void define_module_build(nb::module_& module) {
  module.def("build_module", &build_module_from_python, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
}

}  // namespace fatwood::bindings
