#include "bindings/kernel_repo.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings/in_engine.h"
#include "bindings/read_field.h"
#include "driver/kernel_repo/kernel.h"

namespace fatwood::bindings {
namespace {

kernels::Job read_kernel_job(nb::handle object) {
  kernels::Job job;
  read(object, "repo", job.repo);
  read(object, "for_staging", job.for_staging);
  read(object, "backend", job.backend);
  read(object, "architectures", job.architectures);
  read(object, "extra_cflags", job.cflags);
  read(object, "extra_cuda_cflags", job.device_flags);
  read(object, "extra_ldflags", job.ldflags);
  read(object, "extra_include_paths", job.include_paths);
  read(object, "libraries", job.libraries);
  read(object, "build_root", job.build_root);
  read(object, "python_path", job.python_path);
  return job;
}

kernels::Kernel build_kernel_from_python(nb::handle python_job, nb::handle install, nb::handle host_methods,
                                         const std::map<std::string, std::string>& loaded, bool verbose) {
  const kernels::Job job = read_kernel_job(python_job);
  Host host(host_methods);
  return in_engine(job.repo.filename().native(), install, host, [&](const Caller& caller, BuildOptions& options) {
    host.follow(options, verbose);
    return kernels::build_kernel(job, caller, options, loaded);
  });
}

}  // namespace

void define_kernel_repos(nb::module_& module) {
  using kernels::Kernel;
  nb::class_<Kernel>(module, "Kernel")
      .def_ro("ops_name", &Kernel::ops_name)
      .def_ro("backend", &Kernel::backend)
      .def_ro("folder", &Kernel::folder)
      .def_ro("library", &Kernel::library)
      .def_ro("python_dependencies", &Kernel::python_dependencies)
      .def_ro("needs_other_kernels", &Kernel::needs_other_kernels);
  module.def("build_kernel", &build_kernel_from_python);
}

}  // namespace fatwood::bindings
