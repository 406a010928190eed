#include "cli/launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "base/files.h"
#include "base/secrets.h"
#include "base/this_program.h"
#include "driver/launcher.h"

namespace fatwood::cli {
namespace {

std::optional<launcher::Outcome> try_fast_path(const Command& command) {
  BuildOptions options = BuildOptions::from_environment(command.environment);
  const HeldSignals held;
  options.interrupted = HeldSignals::any_has_come;
  options.notice = [](std::string_view text) { fmt::print(stderr, "fatwood: {}\n", text); };
  return launcher::launch(command, options);
}

}  // namespace

int launch_compiler(Arguments arguments) {
  const Environment environment = current_environment();
  const auto compiler = find_program(arguments.at(0), environment);
  if (!compiler) {
    throw Error(ErrorKind::missing_tool,
                fmt::format("'{}' is neither a command nor a compiler on PATH; `fatwood --help` lists the commands",
                            arguments[0]));
  }
  if (const auto outcome = try_fast_path({arguments, fs::current_path(), environment})) {
    std::fwrite(outcome->diagnostics.data(), 1, outcome->diagnostics.size(), stderr);
    return outcome->succeeded ? 0 : 1;
  }
  arguments[0] = *compiler;
  std::ranges::for_each(secret_variables(environment), unset_variable);
  replace_this_program(arguments);
}

}  // namespace fatwood::cli
