#include "cli/python.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/python.h"
#include "base/text.h"
#include "base/this_program.h"
#include "sdk/release.h"
#include "toolchain/hints.h"

namespace fatwood::cli {

// pip puts this program beside the Python that has the package, whose environment need not be activated.
fs::path find_python() {
  const char* name = on_windows ? "python.exe" : "python3";
  const fs::path folder = this_program().parent_path();
  if (can_execute(folder / name)) return folder / name;
  // Outside a virtual environment, Windows has its scripts one level down.
  if (on_windows && can_execute(folder.parent_path() / name)) return folder.parent_path() / name;
  return require_program(name, current_environment());
}

Arguments python_command(std::string_view module, const Arguments& arguments) {
  return fatwood::python_command(find_python(), module, arguments);
}

BuildOptions options_to_build(const Environment& environment) {
  BuildOptions options = BuildOptions::from_environment(environment);
  if (!options.ray_address.empty()) options.python = find_python();
  options.notice = [](std::string_view text) { fmt::print(stderr, "fatwood: {}\n", text); };
  return options;
}

Facts ask_python(const std::string& function, const Arguments& arguments) {
  Command command{python_command("fatwood._cli.facts", {function}), {}, current_environment()};
  append(command.arguments, arguments);
  const ProcessResult result = run_process(command, Cancellation(HeldSignals::any_has_come));
  if (!result.ok()) {
    throw Error(ErrorKind::missing_tool, with_hint(fmt::format("{} ended with status {}:\n{}", command.arguments[0],
                                                               result.status, result.standard_error),
                                                   hint_for(result.standard_error)));
  }
  // What comes before the first NUL was printed by somebody else.
  const std::vector<std::string_view> parts = split(result.standard_output, '\0');
  Facts facts;
  for (std::size_t index = 1; index + 1 < parts.size(); index += 2) facts.emplace(parts[index], parts[index + 1]);
  return facts;
}

Caller caller_from(Facts facts) {
  Caller caller{.environment = current_environment()};
  caller.torch.package = facts["package"];
  caller.torch.release = parse_release(facts["release"]).value_or(Release());
  caller.torch.cuda_version = facts["cuda_version"];
  caller.torch.hip_version = facts["hip_version"];
  caller.torch.cxx11_abi = facts["cxx11_abi"] != "0";
  for (const auto& [name, value] : facts) {
    if (name.starts_with("PYBIND11_")) caller.torch.pybind11_abi.emplace_back(name, value);
  }
  caller.torch.python_headers = facts["python_headers"];
  caller.torch.python_prefix = facts["python_prefix"];
  caller.warn = [](std::string_view text) { fmt::print(stderr, "fatwood: {}\n", text); };
  return caller;
}

}  // namespace fatwood::cli
