#include "base/this_program.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <vector>

#include "base/error.h"

namespace fatwood {
namespace {

constexpr std::array ending_signals = {SIGINT, SIGTERM, SIGHUP};

// Returns whether it was blocked before.
bool change_mask(int how, int signal) {
  sigset_t one;
  sigset_t before;
  sigemptyset(&one);
  sigaddset(&one, signal);
  pthread_sigmask(how, &one, &before);
  return sigismember(&before, signal) == 1;
}

}  // namespace

fs::path this_program() { return fs::read_symlink("/proc/self/exe"); }

void replace_this_program(const Arguments& arguments) {
  Arguments copies = arguments;
  std::vector<char*> pointers;
  for (std::string& argument : copies) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  ::execv(pointers.front(), pointers.data());
  const int error_number = errno;
  throw_system_error(error_number, "cannot start " + arguments.front());
}

void set_variable(const std::string& name, const std::string& value) { ::setenv(name.c_str(), value.c_str(), 1); }

void unset_variable(const std::string& name) { ::unsetenv(name.c_str()); }

Arguments program_arguments(int count, char** words) { return {words + 1, words + count}; }

HeldSignals::HeldSignals() {
  for (const int signal : ending_signals) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN && !change_mask(SIG_BLOCK, signal)) {
      held_.push_back(signal);
    }
  }
}

HeldSignals::~HeldSignals() {
  for (const int signal : held_) change_mask(SIG_UNBLOCK, signal);
}

bool HeldSignals::any_has_come() {
  sigset_t pending;
  sigpending(&pending);
  return std::ranges::any_of(ending_signals, [&](int signal) { return sigismember(&pending, signal) == 1; });
}

}  // namespace fatwood
