#include "cli/launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>

#include "base/files.h"
#include "base/this_program.h"
#include "launcher/launcher.h"

namespace fatwood::cli {
namespace {

// Compilers run in process groups of their own, out of Ctrl-C's reach. So a signal that would end this program is held
// back until the build has stopped them and removed its files, and takes effect when this object goes.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    for (const int signal : endings) {
      struct sigaction action {};
      if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&held_, signal);
    }
    pthread_sigmask(SIG_BLOCK, &held_, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  [[nodiscard]] static bool any_has_come() {
    sigset_t pending;
    sigpending(&pending);
    return std::ranges::any_of(endings, [&](int signal) { return sigismember(&pending, signal) == 1; });
  }

 private:
  static constexpr std::array endings = {SIGINT, SIGTERM, SIGHUP};

  sigset_t held_{};
  sigset_t before_{};
};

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
  replace_this_program(arguments);
}

}  // namespace fatwood::cli
