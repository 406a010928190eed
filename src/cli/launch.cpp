#include "cli/launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "base/files.h"
#include "base/jobserver.h"
#include "base/secrets.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/this_program.h"
#include "cli/python.h"
#include "driver/launcher.h"

namespace fatwood::cli {
namespace {

std::optional<launcher::Outcome> try_fast_path(const Command& command) {
  BuildOptions options = options_to_build(command.environment);
  options.jobserver = Jobserver::find(command.environment);
  const HeldSignals held;
  options.interrupted = HeldSignals::any_has_come;
  return launcher::launch(command, options);
}

bool has_tools_name(const fs::path& program) {
  const std::string name = lower_case(program.filename().native());
  const auto is_in_it = [&](std::string_view part) { return contains(name, part); };
  // As in gcc-12 or mpicc, and not as in accelerate.
  const std::size_t cc = name.rfind("cc");
  const bool has_cc = cc != std::string::npos && (name[cc + 2] < 'a' || name[cc + 2] > 'z');
  return has_cc || std::ranges::any_of(std::array{"ccache", "++", "cxx", "clang", "icp", "icx"}, is_in_it) ||
         name == "cl" || name == "cl.exe";
}

bool is_link_to(const fs::path& path, std::initializer_list<std::string_view> programs) {
  std::error_code absent;
  return std::ranges::count(programs, fs::canonical(path, absent).stem().native()) > 0 ||
         fs::equivalent(path, this_program(), absent);
}

// A link to fatwood stands for the next program of its name on PATH. Other launchers' links would lead back to it.
std::optional<fs::path> find_compiler(const std::string& word, const Environment& environment) {
  auto found = find_program(word, environment);
  if (!found || !is_link_to(*found, {"fatwood"})) return found;
  const std::string folders = variable(environment, "PATH");
  for (const std::string_view folder : split(folders, path_list_separator)) {
    found = find_program((fs::path(folder.empty() ? "." : folder) / fs::path(word).filename()).native(), environment);
    if (found && !is_link_to(*found, {"fatwood", "ccache", "sccache", "distcc", "icecc"})) return found;
  }
  return std::nullopt;
}

}  // namespace

bool looks_like_compile(const Arguments& arguments) {
  const auto is_compilers = [](const std::string& word) { return word == "-o" || word == "-c" || word == "-E"; };
  const fs::path program = arguments.at(0);
  if (program.extension() == ".py" || arguments[0] == "install" || arguments[0].starts_with("python")) return false;
  return program.has_parent_path() || has_tools_name(program) ||
         (std::ranges::any_of(arguments, is_compilers) && find_program(arguments[0], current_environment()));
}

std::optional<std::string> implied_compiler(const fs::path& own_name, const Arguments& arguments) {
  if (!contains(own_name.filename().native(), "fatwood") && has_tools_name(own_name)) return own_name;
  const auto is_own = [](const std::string& word) { return word == "-h" || word == "--help" || word == "--version"; };
  if (arguments.empty() || !arguments[0].starts_with('-') || is_own(arguments[0])) return std::nullopt;
  const Arguments cxx = split_shell_words(variable(current_environment(), "CXX"));
  return cxx.size() > 1 && fs::path(cxx[0]).stem() == "fatwood" ? std::optional(cxx[1]) : std::nullopt;
}

int launch_compiler(Arguments arguments) {
  const Environment environment = current_environment();
  const auto compiler = find_compiler(arguments.at(0), environment);
  if (!compiler) {
    throw Error(ErrorKind::missing_tool,
                fmt::format("'{}' is neither a command nor a compiler on PATH; `fatwood --help` lists the commands",
                            arguments[0]));
  }
  if (compiler != find_program(arguments[0], environment)) arguments[0] = *compiler;
  const bool is_a_builds_own = variable(environment, "FATWOOD_RUN") == "0";
  if (const auto outcome =
          is_a_builds_own ? std::nullopt : try_fast_path({arguments, fs::current_path(), environment})) {
    std::fwrite(outcome->diagnostics.data(), 1, outcome->diagnostics.size(), stderr);
    return outcome->succeeded ? 0 : 1;
  }
  arguments[0] = *compiler;
  std::ranges::for_each(secret_variables(environment), unset_variable);
  set_variable("FATWOOD_RUN", "0");
  replace_this_program(arguments);
}

}  // namespace fatwood::cli
