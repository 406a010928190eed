#include "toolchain/wrapper.h"

#include <algorithm>

#include "base/text.h"
#include "deps/observe.h"
#include "toolchain/msvc/msvc.h"

namespace fatwood {
namespace {

// The commands of a compile and a link, without what else the script may print.
std::string commands_of(const Arguments& wrapper, const Request& request, const Cancellation& cancellation) {
  const bool has_folder = identify(request.working_directory).has_value();
  Command command{wrapper, has_folder ? request.working_directory : fs::path("/"), request.environment};
  // With -save-temps the files between the commands have the same names each time. GCC writes some even so.
  std::optional<TemporaryFolder> scratch;
  if (const fs::path parent = folder_for_tools(request.environment); !parent.empty()) scratch.emplace(parent);
  const std::string folder = scratch ? scratch->path() : "/dev/null";
  append(command.arguments, {"-###", "-save-temps=obj", "-x", "c++", "/dev/null", "-o", folder + "/a.out"});
  command.environment["LC_ALL"] = "C";
  const ProcessResult result = run_process(command, cancellation);
  std::string commands = std::to_string(result.status);
  for (const std::string_view line : split(result.standard_error, '\n')) {
    if (!line.starts_with(' ')) continue;
    for (const std::string_view word : split(line, ' ')) {
      if (!contains(word, "-compilation-dir=")) commands.append(word) += ' ';
    }
  }
  return replace_all(commands, folder, "");
}

}  // namespace

bool is_wrapper(const Arguments& command, const Request& request) {
  const auto flags = std::ranges::find_if(command, [](const std::string& word) { return word.starts_with('-'); });
  return std::any_of(command.begin(), flags, [&](const std::string& word) {
    const auto program = find_program(word, request.environment, request.working_directory);
    return program && is_script(*program);
  });
}

Digest ask_wrappers(const Request& request, const Cancellation& cancellation) {
  Digest answers;
  if (on_windows || is_msvc(request.cxx)) return answers;
  for (const Arguments* command : {&request.cxx, &request.linker}) {
    if (!is_wrapper(*command, request)) continue;
    try {
      answers = Hasher().add(answers).add(commands_of(*command, request, cancellation)).finish();
    } catch (const Error& error) {
      // One that cannot be started is reported when it is needed.
      if (error.kind() != ErrorKind::missing_tool) throw;
    }
  }
  return answers;
}

}  // namespace fatwood
