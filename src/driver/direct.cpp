#include "driver/direct.h"

#include <fmt/format.h>

#include "driver/building.h"

namespace fatwood {

BuildResult build_files(const FileBuild& job, const BuildOptions& options) {
  const Request request = reporting_failure(name_of_build(job), options, [&] { return make_request(job); });
  return build_into(job.directory / job.output, request, options);
}

BuildResult build_module(const ModuleDescription& module, const fs::path& output, const Caller& caller,
                         const BuildOptions& options) {
  const Request request = reporting_failure(module.name, options, [&] {
    if (product_named(output) != Product::shared_library) {
      throw Error(ErrorKind::bad_value,
                  fmt::format("A module is a shared library, so its output {} must end in .so.", output.native()));
    }
    return make_request(module, caller);
  });
  return build_into(output, request, options, module.with_torch ? &caller.torch : nullptr);
}

}  // namespace fatwood
