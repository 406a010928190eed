#include "cli/build.h"

#include <fmt/format.h>

#include <cstdio>
#include <memory>

#include "base/files.h"
#include "base/this_program.h"
#include "cli/held_signals.h"
#include "frontend/file_build.h"
#include "frontend/flags.h"

namespace fatwood::cli {
namespace {

struct BuildArguments {
  frontend::FileBuild job;
  Arguments library_folders;
  Arguments libraries;
  bool verbose = false;
};

frontend::FileBuild completed_job(const BuildArguments& given) {
  frontend::FileBuild job = given.job;
  for (Arguments* flags : {&job.cflags, &job.cuda_cflags, &job.ldflags}) *flags = frontend::flag_words(*flags);
  for (const std::string& folder : given.library_folders) job.ldflags.push_back("-L" + folder);
  for (const std::string& library : given.libraries) job.ldflags.push_back("-l" + library);
  job.directory = fs::current_path();
  job.python_prefix = this_program().parent_path().parent_path();
  job.environment = current_environment();
  return job;
}

void run_build(const BuildArguments& given) {
  const frontend::FileBuild job = completed_job(given);
  BuildOptions options = BuildOptions::from_environment(job.environment);
  const auto show = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); };
  const HeldSignals held;
  options.interrupted = HeldSignals::any_has_come;
  options.notice = [](std::string_view text) { fmt::print(stderr, "fatwood: {}\n", text); };
  if (given.verbose) options.log = show;
  const BuildResult result = frontend::build_files(job, options);
  if (!given.verbose) show(result.warnings);
}

void add_build_options(CLI::App& command, BuildArguments& given) {
  frontend::FileBuild& job = given.job;
  // One value each time, so that a file may follow.
  const auto add_list = [&](const char* name, auto& values, const char* purpose) {
    command.add_option(name, values, purpose)->allow_extra_args(false);
  };
  add_list("--arch", job.architectures, "GPUs to build for, such as sm_90, gfx90a or native");
  command.add_option_function<std::string>(
      "--ck-dir", [&](const std::string& folder) { job.ck_dir = folder; },
      "Build against this Composable Kernel, with Inductor's options");
  add_list("-I", job.include_paths, "A folder of headers");
  add_list("-D", job.definitions, "A macro, as NAME or NAME=VALUE");
  add_list("-L", given.library_folders, "A folder of libraries");
  add_list("-l", given.libraries, "A library to link");
  add_list("--cflags", job.cflags, "More flags for C++ and HIP files, as shell text");
  add_list("--cuda-cflags", job.cuda_cflags, "More flags for CUDA and HIP files");
  add_list("--ldflags", job.ldflags, "More flags for the link");
  command.add_option("--std", job.standard, "The C++ standard, such as c++20");
  command.add_option("-O,--opt-level", job.opt_level, "The optimisation level, such as 3");
  command.add_flag("-g,--debug", job.debug, "Add debugging information");
  command.add_flag("--save-temps", job.save_temps, "Keep the compilers' temporary files beside the output");
  command.add_flag("--resource-usage", job.resource_usage, "Print the registers and memory that each kernel uses");
  const auto add_switch = [&](const char* names, std::optional<bool>& value, const char* purpose) {
    command.add_flag_function(
        names, [&value](std::int64_t count) { value = count > 0; }, purpose);
  };
  add_switch("--flush-denormals,!--no-flush-denormals", job.flush_denormals, "On by default with --ck-dir");
  add_switch("--fast-math,!--no-fast-math", job.fast_math, "On by default with --ck-dir");
  command.add_flag("-v,--verbose", given.verbose, "Print the commands");
}

}  // namespace

void add_build_command(CLI::App& app) {
  const auto given = std::make_shared<BuildArguments>();
  CLI::App* command = app.add_subcommand("build", "Build C++, CUDA or HIP files, without torch");
  command->add_option("FILE", given->job.sources, "The sources")->required();
  command->add_option("-o,--output", given->job.output, "An object (.o), a shared library (.so) or else a program")
      ->required();
  add_build_options(*command, *given);
  command->callback([given] { run_build(*given); });
}

}  // namespace fatwood::cli
