#include "cli/run.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "base/this_program.h"
#include "cli/python.h"

namespace fatwood::cli {
namespace {

constexpr const char* interceptor = "libfatwood_intercept.so";

// Asking Python would take longer than many commands do.
fs::path startup_folder() {
  fs::path folder = this_program().parent_path().parent_path() / "share" / "fatwood";
  if (!identify(folder / "sitecustomize.py")) {
    throw Error(ErrorKind::missing_file, fmt::format("{} is missing. Install fatwood again, and do not copy its "
                                                     "program elsewhere; a symbolic link will do.",
                                                     folder.native()));
  }
  if (contains(folder.native(), {&path_list_separator, 1})) {
    throw Error(ErrorKind::bad_value,
                fmt::format("PYTHONPATH cannot name {}. Install fatwood in a folder without '{}'.", folder.native(),
                            path_list_separator));
  }
  return folder;
}

void put_first(const Environment& environment, const std::string& name, const std::string& item) {
  const std::string list = variable(environment, name);
  if (!contains(list, item)) set_variable(name, list.empty() ? item : item + path_list_separator + list);
}

void reach_what_follows(const Environment& environment, bool starts_python) {
  const fs::path folder = startup_folder();
  // Otherwise that is left to the library, within each Python. Makefiles and scripts go by whether it is set.
  if (on_windows || starts_python) put_first(environment, "PYTHONPATH", folder);
  if (on_windows) return;
  set_variable("FATWOOD_RUN", this_program());
  set_variable("FATWOOD_STARTUP", folder);
  // LD_PRELOAD is split at spaces too.
  const bool has_space = contains(folder.native(), " ");
  if (has_space) put_first(environment, "LD_LIBRARY_PATH", folder);
  const std::string others = variable(environment, "LD_PRELOAD");
  if (!contains(others, interceptor)) {
    set_variable("LD_PRELOAD",
                 (others.empty() ? "" : others + ':') + (has_space ? interceptor : folder / interceptor).native());
  }
  // A program that was built with AddressSanitizer would refuse to come second.
  put_first(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

bool is_python_script(const std::string& word, const Environment& environment) {
  const auto identity = identify(word.c_str());
  if (!identity || identity->type == FileType::directory) return false;
  const auto program = word.ends_with(".py") ? std::nullopt : find_program(word, environment);
  return !program || (!on_windows && read_start(*program, 2) != "#!" && read_start(*program, 4) != "\177ELF");
}

}  // namespace

void run_command(Arguments arguments) {
  if (!arguments.empty() && arguments[0] == "--") arguments.erase(arguments.begin());
  if (arguments.empty() || (arguments[0].starts_with('-') && (arguments[0] != "-m" || arguments.size() < 2))) {
    throw Error(
        ErrorKind::bad_value,
        "say what to run: fatwood run COMMAND [ARGS], fatwood run SCRIPT [ARGS], or fatwood run -m MODULE [ARGS]");
  }
  const Environment environment = current_environment();
  const bool starts_python = arguments[0] == "-m" || is_python_script(arguments[0], environment);
  if (starts_python) {
    arguments.insert(arguments.begin(), find_python());
  } else if (const auto program = find_program(arguments[0], environment)) {
    arguments[0] = *program;
  } else if (const fs::path beside = this_program().parent_path() / arguments[0];
             can_execute(with_program_suffix(beside))) {
    arguments[0] = with_program_suffix(beside);
  } else {
    throw Error(ErrorKind::missing_file, fmt::format("there is no script {}, and no command '{}' on PATH",
                                                     fs::absolute(arguments[0]).native(), arguments[0]));
  }
  reach_what_follows(environment, starts_python);
  replace_this_program(arguments);
}

void add_switch_commands(CLI::App& app) {
  app.add_subcommand("enable", "Have every Python of this environment build through fatwood")->callback([] {
    replace_this_program(python_command("fatwood._cli.switch", {startup_folder()}));
  });
  app.add_subcommand("disable", "Undo that")->callback([] {
    replace_this_program(python_command("fatwood._cli.switch", {}));
  });
}

}  // namespace fatwood::cli
