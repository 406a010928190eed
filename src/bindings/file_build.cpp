#include "bindings/file_build.h"

#include "bindings/in_engine.h"
#include "bindings/read_field.h"
#include "driver/direct.h"
#include "flags/shell_text.h"

namespace fatwood::bindings {
namespace {

FileBuild read_file_build(nb::handle object) {
  FileBuild job;
  read(object, "sources", job.sources);
  read(object, "output", job.output);
  read(object, "arch", job.architectures);
  read(object, "ck_dir", job.ck_dir);
  read(object, "extra_include_paths", job.include_paths);
  read(object, "extra_cflags", job.cflags);
  read(object, "extra_cuda_cflags", job.cuda_cflags);
  read(object, "extra_ldflags", job.ldflags);
  read(object, "std", job.standard);
  read(object, "opt_level", job.opt_level);
  read(object, "debug", job.debug);
  read(object, "save_temps", job.save_temps);
  read(object, "resource_usage", job.resource_usage);
  read(object, "flush_denormals", job.flush_denormals);
  read(object, "fast_math", job.fast_math);
  read(object, "inductor_options", job.inductor_options);
  read(object, "directory", job.directory);
  read(object, "python_prefix", job.python_prefix);
  read(object, "variables", job.environment);
  return job;
}

// Returns the compilers' warnings.
nb::str build_files_from_python(nb::handle python_job, nb::handle host_methods, bool verbose) {
  FileBuild job = read_file_build(python_job);
  Host host(host_methods);
  const auto work = [&](const Caller& caller, BuildOptions& options) {
    job.environment.insert(caller.environment.begin(), caller.environment.end());
    for (Arguments* flags : {&job.cflags, &job.cuda_cflags, &job.ldflags}) {
      *flags = flag_words(*flags, {job.environment, job.directory});
    }
    if (verbose) host.follow(options, true);
    return build_files(job, options).warnings;
  };
  return to_python(in_engine(job.output.filename().native(), nb::none(), host, work));
}

}  // namespace

void define_file_build(nb::module_& module) { module.def("build_files", &build_files_from_python); }

}  // namespace fatwood::bindings
