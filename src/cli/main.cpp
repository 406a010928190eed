#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>
#include <string>

#include "base/error.h"
#include "base/process.h"
#include "base/this_program.h"
#include "cli/build.h"
#include "cli/cache.h"
#include "cli/compile_kernel.h"
#include "cli/doctor.h"
#include "cli/explain.h"
#include "cli/export.h"
#include "cli/launch.h"
#include "cli/run.h"
#include "cli/show.h"
#include "cli/stage.h"

namespace fatwood::cli {
namespace {

constexpr int failure = 1;
constexpr int misuse = 2;

// The parser takes `--cflags=` for `--cflags`, and the next word for its value.
Arguments with_empty_values_apart(const CLI::App& app, const Arguments& arguments) {
  Arguments words;
  const CLI::App* command = &app;
  for (const std::string& word : arguments) {
    const auto named = command->get_subcommands([&](const CLI::App* other) { return other->check_name(word); });
    if (!named.empty()) command = named[0];
    const std::string name = word.substr(0, word.find('='));
    const bool is_empty = word.starts_with("--") && word == name + '=';
    const CLI::Option* option = is_empty ? command->get_option_no_throw(name) : nullptr;
    append(words, option != nullptr && option->get_items_expected_max() > 0 ? Arguments{name, ""} : Arguments{word});
  }
  return words;
}

int run(int count, char** words) {
  // All that follows `run` belongs to the script, even `--` and `--version`, so the parser must not see it.
  const Arguments arguments = program_arguments(count, words);
  const bool asks_for_help = arguments.size() == 2 && (arguments[1] == "-h" || arguments[1] == "--help");
  if (!arguments.empty() && arguments[0] == "run" && !asks_for_help)
    run_python({arguments.begin() + 1, arguments.end()});

  CLI::App app("Builds PyTorch extensions in seconds.", "fatwood");
  app.set_version_flag("--version", "fatwood " FATWOOD_VERSION);
  app.require_subcommand(0, 1);
  app.add_subcommand("run", "Run a Python program whose extensions build through fatwood")
      ->footer("  fatwood run SCRIPT [ARGS]\n  fatwood run -m MODULE [ARGS]");

  add_build_command(app);
  add_export_command(app);
  add_doctor_command(app);
  add_stage_command(app);
  add_explain_command(app);
  add_show_command(app);
  add_cache_command(app);
  add_compile_kernel_command(app);
  app.footer("Any other first word is a compiler, as in `fatwood g++ -c a.cpp`, and the compile is made faster.");
  if (!arguments.empty() && !arguments[0].starts_with('-') &&
      app.get_subcommands([&](const CLI::App* command) { return command->check_name(arguments[0]); }).empty()) {
    return launch_compiler(arguments);
  }

  try {
    const Arguments given = with_empty_values_apart(app, arguments);
    app.parse(Arguments(given.rbegin(), given.rend()));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : misuse;
  }
  if (!app.get_subcommands().empty()) return 0;
  fmt::print(stderr, "{}", app.help());
  return misuse;
}

}  // namespace
}  // namespace fatwood::cli

int main(int count, char** words) {
  try {
    return fatwood::cli::run(count, words);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fatwood: %s\n", error.what());
    return fatwood::cli::failure;
  }
}
