#include "cli/build.h"

#include <fmt/format.h>

#include <cstdio>
#include <memory>

#include "base/files.h"
#include "base/this_program.h"
#include "cli/build_arguments.h"
#include "cli/python.h"
#include "driver/direct.h"

namespace fatwood::cli {
namespace {

void run_build(const BuildArguments& given, bool verbose) {
  const FileBuild job = given.completed_job();
  const auto module = given.module();
  BuildOptions options = options_to_build(job.environment);
  const auto show = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); };
  const HeldSignals held;
  options.interrupted = HeldSignals::any_has_come;
  if (verbose) options.log = show;
  const BuildResult result = module ? build_module(*module, job.directory / job.output, caller_for(*module), options)
                                    : build_files(job, options);
  if (!verbose) show(result.warnings);
}

}  // namespace

void add_build_command(CLI::App& app) {
  const auto given = std::make_shared<BuildArguments>();
  CLI::App* command = app.add_subcommand("build", "Build C++, CUDA or HIP files, or a module");
  command->add_option("FILE", given->job.sources, "The sources, or a module file (.toml)")->required();
  command->add_option("-o,--output", given->job.output, "An object (.o), a shared library (.so) or else a program")
      ->required();
  given->add_options_to(*command);
  const CLI::Option* verbose = command->add_flag("-v,--verbose")->description("Print the commands");
  command->callback([given, verbose] { run_build(*given, verbose->count() > 0); });
}

}  // namespace fatwood::cli
