#include "cli/build_arguments.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/this_program.h"
#include "cli/python.h"
#include "flags/shell_text.h"

namespace fatwood::cli {

void BuildArguments::add_options_to(CLI::App& command) {
  command_ = &command;
  // One value each time, so that a file may follow.
  const auto add_list = [&](const char* name, auto& values, const char* purpose) {
    command.add_option(name, values, purpose)->allow_extra_args(false);
  };
  add_list("--arch", job.architectures, "GPUs to build for, such as sm_90, gfx90a or native");
  command.add_option_function<std::string>(
      "--ck-dir",
      [this](const std::string& folder) {
        if (!folder.empty()) job.ck_dir = folder;
      },
      "Build against this Composable Kernel, with Inductor's options");
  add_list("-I", job.include_paths, "A folder of headers");
  add_list("-D", job.definitions, "A macro, as NAME or NAME=VALUE");
  add_list("-L", library_folders_, "A folder of libraries");
  add_list("-l", libraries_, "A library to link");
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
}

FileBuild BuildArguments::completed_job() const {
  FileBuild whole = job;
  whole.directory = fs::current_path();
  whole.python_prefix = this_program().parent_path().parent_path();
  whole.environment = current_environment();
  for (Arguments* flags : {&whole.cflags, &whole.cuda_cflags, &whole.ldflags}) {
    *flags = flag_words(*flags, {whole.environment, whole.directory});
  }
  // Alone, -L, -l or -D would take the compiler's next argument for its value.
  std::erase(whole.definitions, "");
  for (const std::string& folder : library_folders_) {
    if (!folder.empty()) whole.ldflags.push_back("-L" + folder);
  }
  for (const std::string& library : libraries_) {
    if (!library.empty()) whole.ldflags.push_back("-l" + library);
  }
  return whole;
}

std::optional<ModuleDescription> BuildArguments::module() const {
  if (std::ranges::none_of(job.sources, is_module_file)) return std::nullopt;
  if (job.sources.size() > 1) {
    throw Error(ErrorKind::bad_value, "A module file stands alone. List the other files in its `sources`.");
  }
  allow_only({"--arch"}, "a module file, which has the flags");
  ModuleDescription module = read_module_file(job.sources[0]);
  if (!job.architectures.empty()) module.architectures = job.architectures;
  return module;
}

void BuildArguments::allow_only(const Arguments& allowed, std::string_view with_what) const {
  for (const CLI::Option* option : command_->get_options()) {
    const std::string name = option->get_name();
    if (option->count() == 0 || !name.starts_with('-') || name == "--output" || name == "--verbose") continue;
    if (std::ranges::count(allowed, name) > 0) continue;
    throw Error(ErrorKind::bad_value, fmt::format("{} does not go with {}. Leave it out.", name, with_what));
  }
}

bool is_module_file(const fs::path& path) { return path.extension() == ".toml"; }

Caller caller_for(const ModuleDescription& module) {
  try {
    return caller_from(ask_python("describe"));
  } catch (const Error&) {
    if (module.with_torch || !module.limited_api.empty()) throw;
    return caller_from({});
  }
}

}  // namespace fatwood::cli
