#include "base/watchdog.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

namespace fatwood {

Watchdog Watchdog::for_process_group() { return {"read line; kill -s KILL 0", {}}; }

// It gives the other watchdogs a moment to stop the tools that write there.
Watchdog Watchdog::for_folder(const fs::path& folder) {
  return {R"(read line; command -p sleep 0.2; command -p rm -rf -- "$1")", folder};
}

Watchdog::Watchdog(const char* script, const fs::path& argument) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const Descriptor read_end(ends[0]);
  lifeline_ = Descriptor(ends[1]);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, read_end.number(), STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  // Out of the reach of what is sent to our group, or to every process of a session.
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&signals, signal);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  const std::array<const char*, 6> arguments = {"sh", "-c", script, "watchdog", argument.c_str(), nullptr};
  const std::array<char*, 1> no_variables = {nullptr};
  pid_t id = 0;
  if (::posix_spawn(&id, "/bin/sh", &actions, &attributes, const_cast<char* const*>(arguments.data()),
                    no_variables.data()) == 0) {
    id_ = id;
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
}

Watchdog::~Watchdog() {
  // If it has ended and somebody else has reaped it, the number is no longer its own.
  if (id_ == 0 || ::waitpid(id_, nullptr, WNOHANG) != 0) return;
  ::kill(id_, SIGKILL);
  while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace fatwood
