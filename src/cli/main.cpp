#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>
#include <string>

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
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

[[noreturn]] void refuse_command(const CLI::App& app, const std::string& word) {
  std::string advice = "`fatwood --help` lists the commands";
  std::size_t least = std::max<std::size_t>(word.size() / 2, 2) + 1;
  for (const CLI::App* command : app.get_subcommands({})) {
    const std::size_t distance = edit_distance(word, command->get_name());
    if (distance >= least) continue;
    least = distance;
    advice = fmt::format("did you mean `fatwood {}`?", command->get_name());
  }
  if (word.ends_with(".py") || find_program(word, current_environment()))
    advice = fmt::format("to run it, write `fatwood run {}`", word);
  if (word == "install" || word == "uninstall")
    advice = fmt::format("did you mean `fatwood {}`?", word == "install" ? "enable" : "disable");
  throw Error(ErrorKind::bad_value, fmt::format("'{}' is neither a command nor a compiler; {}", word, advice));
}

int run(int count, char** words) {
  const Arguments arguments = program_arguments(count, words);
  if (const auto compiler = implied_compiler(words[0], arguments)) {
    Arguments command = {*compiler};
    append(command, arguments);
    return launch_compiler(command);
  }
  // All that follows `run` belongs to the command, even `--version`, so the parser must not see it.
  const bool asks_for_help = arguments.size() == 2 && (arguments[1] == "-h" || arguments[1] == "--help");
  if (!arguments.empty() && arguments[0] == "run" && !asks_for_help)
    run_command({arguments.begin() + 1, arguments.end()});

  CLI::App app("Builds PyTorch extensions in seconds.", "fatwood");
  app.set_version_flag("--version", "fatwood " FATWOOD_VERSION);
  app.require_subcommand(0, 1);
  app.add_subcommand("run", "Run any command, with all that it builds going through fatwood")
      ->footer("  fatwood run COMMAND [ARGS]\n  fatwood run SCRIPT [ARGS]\n  fatwood run -m MODULE [ARGS]");
  add_switch_commands(app);
  add_build_command(app);
  add_export_command(app);
  add_doctor_command(app);
  add_stage_command(app);
  add_explain_command(app);
  add_show_command(app);
  add_cache_command(app);
  add_compile_kernel_command(app);
  app.footer("The first word may also be a compiler, as in `fatwood g++ -c a.cpp`, and the compile is made faster.");
  if (!arguments.empty() && !arguments[0].starts_with('-') &&
      app.get_subcommands([&](const CLI::App* command) { return command->check_name(arguments[0]); }).empty()) {
    if (!looks_like_compile(arguments)) refuse_command(app, arguments[0]);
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
