#include "driver/flashinfer.h"

#include "base/files.h"
#include "driver/building.h"
#include "engine/batch.h"
#include "frontend/flashinfer/division.h"

namespace fatwood::ninja {
namespace {

void build_and_place(const Library& library, const BuildOptions& options) {
  const auto before = identify(library.output);
  build_into(library.output, library.request, options);
  if (identify(library.output) == before) return;
  // Otherwise a later run of ninja could take our library for the one that it made there from these objects.
  std::error_code absent;
  for (const fs::path& object : library.objects) fs::remove(object, absent);
}

// Under one executor. The first failure stops the others.
void build_libraries(const std::vector<Library>& libraries, const BuildOptions& options) {
  if (libraries.size() == 1) return build_and_place(libraries[0], options);
  std::vector<BatchJob> jobs;
  jobs.reserve(libraries.size());
  for (const Library& library : libraries) {
    jobs.push_back({.work = [&library](const BuildOptions& own) { build_and_place(library, own); }, .verbose = true});
  }
  BuildOptions quiet = options;
  quiet.progress = nullptr;
  run_batch(jobs, quiet, {.ended = [](std::size_t, const std::exception_ptr& failure) {
              if (failure) std::rethrow_exception(failure);
            }});
}

}  // namespace

std::vector<fs::path> run(const fs::path& file, const fs::path& working_directory, const Environment& environment,
                          const BuildOptions& options) {
  const Division division = divide_work(file, working_directory, environment);
  std::vector<fs::path> left;
  for (const auto& [path, reason] : division.for_ninja) {
    if (options.no_compile) {
      throw Error(ErrorKind::missing_tool, "FATWOOD_NO_COMPILE is 1, and only ninja can build this, as " + reason);
    }
    report(path.parent_path().filename().native(), options,
           {.units = {{.source = path, .mode = Mode::plain, .reason = "it is left to ninja, as " + reason}}});
    left.push_back(path);
  }
  build_libraries(division.libraries, options);
  return left;
}

}  // namespace fatwood::ninja
