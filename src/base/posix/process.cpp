#include "base/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "base/descriptor.h"
#include "base/files.h"
#include "base/secrets.h"
#include "base/text.h"
#include "base/watchdog.h"

// NOLINTNEXTLINE(readability-redundant-declaration,readability-inconsistent-declaration-parameter-name)
extern "C" __attribute__((weak)) int posix_spawn_file_actions_addchdir_np(posix_spawn_file_actions_t*,
                                                                          const char*) noexcept;

namespace fatwood {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::uint64_t kibibyte = 1024;
constexpr int lost_status = -1;

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;

  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error(errno, "cannot make a pipe");
    read_end = Descriptor(ends[0]);
    write_end = Descriptor(ends[1]);
  }

  // Reads once, and closes the pipe at its end.
  void read_into(std::string& text) {
    std::array<char, 65536> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled by read
    const ssize_t count = ::read(read_end.number(), buffer.data(), buffer.size());
    if (count > 0) text.append(buffer.data(), static_cast<std::size_t>(count));
    if (count == 0 || (count < 0 && errno != EINTR)) read_end.close();
  }
};

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// The pipes that a tool's process writes to. The last is for a shell that tells how the tool ended.
struct Streams {
  Pipe output;
  Pipe errors;
  std::optional<Pipe> status;
};

// Whether the system, or a handler of the host's, may reap our children before we learn how they ended.
bool others_may_reap() {
  struct sigaction action {};
  return ::sigaction(SIGCHLD, nullptr, &action) == 0 &&
         (action.sa_handler != SIG_DFL || (action.sa_flags & SA_NOCLDWAIT) != 0);
}

// The tool as the child of a shell, which writes its status to descriptor 3. Only the tool gets what is preloaded.
Command under_reporting_shell(Command command) {
  constexpr const char* script = R"(exec 4>&2 2>/dev/null
([ -z "$1" ] || export LD_PRELOAD="$1"; shift; exec "$@" 2>&4 3>&- 4>&-)
echo $? >&3)";
  command.arguments[0] = require_program(command.arguments.at(0), command.environment, command.working_directory);
  command.arguments.insert(command.arguments.begin(),
                           {"/bin/sh", "-c", script, "sh", variable(command.environment, "LD_PRELOAD")});
  command.environment.erase("LD_PRELOAD");
  return command;
}

// The same for the working directory, which posix_spawn cannot set before glibc 2.29.
Command in_folder_by_shell(Command command) {
  constexpr const char* script = R"(cd -P -- "$1" || exit 127
[ -z "$2" ] || export LD_PRELOAD="$2"; shift 2; exec "$@")";
  command.arguments[0] = require_program(command.arguments.at(0), command.environment, command.working_directory);
  command.arguments.insert(command.arguments.begin(),
                           {"/bin/sh", "-c", script, "sh", fs::absolute(command.working_directory),
                            variable(command.environment, "LD_PRELOAD")});
  command.environment.erase("LD_PRELOAD");
  command.working_directory.clear();
  return command;
}

// With 0 for the group, it leads a new one.
pid_t spawn(const Command& command, const Streams& streams, pid_t group) {
  if (!command.working_directory.empty() && posix_spawn_file_actions_addchdir_np == nullptr) {
    return spawn(in_folder_by_shell(command), streams, group);
  }
  Arguments arguments = command.arguments;
  const fs::path program = require_program(arguments.at(0), command.environment, command.working_directory);
  std::vector<std::string> variables;
  Environment environment = without_secrets(command.environment);
  // So that no compiler comes back to the launcher.
  environment["FATWOOD_RUN"] = "0";
  for (const auto& [name, value] : environment) {
    variables.push_back(fmt::format("{}={}", name, value));
  }
  const std::vector<char*> variable_pointers = null_terminated(variables);
  const std::vector<char*> argument_pointers = null_terminated(arguments);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, streams.output.write_end.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, streams.errors.write_end.number(), STDERR_FILENO);
  if (streams.status) posix_spawn_file_actions_adddup2(&actions, streams.status->write_end.number(), 3);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!command.working_directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, command.working_directory.c_str());
  }
  // Python ignores SIGPIPE, and ignored or blocked signals would be inherited.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int error_number =
      ::posix_spawn(&child, program.c_str(), &actions, &attributes, argument_pointers.data(), variable_pointers.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error_number == 0) return child;
  if (error_number == ENOEXEC) {  // a wrapper script with no #! line, which a shell would run
    Command through_shell = command;
    through_shell.arguments[0] = program;
    through_shell.arguments.insert(through_shell.arguments.begin(), "/bin/sh");
    return spawn(through_shell, streams, group);
  }
  const bool unusable = error_number == ENOENT || error_number == EACCES;
  throw Error(unusable ? ErrorKind::missing_tool : ErrorKind::system,
              fmt::format("cannot run {} in the folder '{}': {}", program.native(), command.working_directory.native(),
                          std::generic_category().message(error_number)));
}

// The largest high-water mark among a live process and its descendants.
std::uint64_t sample_peak_memory(std::uint64_t process) {
  const std::string status = try_read_file(fmt::format("/proc/{}/status", process)).value_or("");
  std::uint64_t peak = kibibyte * number_after(status, "VmHWM:").value_or(number_after(status, "VmRSS:").value_or(0));
  const std::string children = try_read_file(fmt::format("/proc/{0}/task/{0}/children", process)).value_or("");
  for (const std::string_view child : split(children, ' ')) {
    if (const auto number = parse_number(child)) peak = std::max(peak, sample_peak_memory(*number));
  }
  return peak;
}

// A running process, which is killed with its group if it is abandoned, or if this process ends.
class Child {
 public:
  Child(const Command& command, const Streams& streams) : id_(spawn(command, streams, watchdog_.id())) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (id_ == 0) return;
    ::kill(-(watchdog_.id() != 0 ? watchdog_.id() : id_), SIGKILL);
    while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  // Whether it has ended; if so the result has its memory, and its status unless somebody else has taken that.
  bool reap(ProcessResult& result) {
    int status = 0;
    rusage usage{};
    const pid_t ended = ::wait4(id_, &status, WNOHANG, &usage);
    if (ended == 0) {
      sample(result);
      return false;
    }
    id_ = 0;
    result.status = lost_status;
    if (ended < 0) return true;
    result.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    // Linux starts a child's peak at its parent's, so the exact figure is of use only above ours.
    rusage ours{};
    ::getrusage(RUSAGE_SELF, &ours);
    if (usage.ru_maxrss > ours.ru_maxrss) result.peak_memory = kibibyte * static_cast<std::uint64_t>(usage.ru_maxrss);
    return true;
  }

 private:
  void sample(ProcessResult& result) {
    if (Clock::now() < next_sample_) return;
    result.peak_memory = std::max(result.peak_memory, sample_peak_memory(static_cast<std::uint64_t>(id_)));
    next_sample_ = Clock::now() + 100ms;
  }

  const Watchdog watchdog_ = Watchdog::for_process_group();
  pid_t id_;
  Clock::time_point next_sample_ = Clock::now() + 10ms;
};

// Whether either pipe had anything to say in time.
bool read_some(Pipe& output, Pipe& errors, ProcessResult& result, std::chrono::milliseconds timeout) {
  std::array<pollfd, 2> pipes{{{output.read_end.number(), POLLIN, 0}, {errors.read_end.number(), POLLIN, 0}}};
  const int ready = ::poll(pipes.data(), pipes.size(), static_cast<int>(timeout.count()));
  if (pipes[0].revents != 0) output.read_into(result.standard_output);
  if (pipes[1].revents != 0) errors.read_into(result.standard_error);
  return ready > 0 || (ready < 0 && errno == EINTR);
}

// A shell that says nothing was killed.
int reported_status(Pipe& pipe) {
  pollfd ready{pipe.read_end.number(), POLLIN, 0};
  std::string text;
  if (::poll(&ready, 1, 0) > 0) pipe.read_into(text);
  return static_cast<int>(parse_number(trim(text)).value_or(128 + SIGKILL));
}

ProcessResult run_once(const Command& command, bool under_shell, const Cancellation& cancellation) {
  cancellation.throw_if_cancelled();
  const auto start = Clock::now();
  Streams streams;
  auto& [output, errors, status] = streams;
  if (under_shell) status.emplace();
  Child child(under_shell ? under_reporting_shell(command) : command, streams);
  output.write_end.close();
  errors.write_end.close();

  // The process's end counts, not the pipes': a compiler cache may leave a server behind that keeps them open.
  ProcessResult result{.start = start};
  std::chrono::microseconds nap = 50us;
  while (!child.reap(result)) {
    cancellation.throw_if_cancelled();
    if (output.read_end || errors.read_end) {
      read_some(output, errors, result, Cancellation::patience);
    } else {
      std::this_thread::sleep_for(nap);
      nap = std::min<std::chrono::microseconds>(nap * 5 / 4, Cancellation::patience);
    }
  }
  while (read_some(output, errors, result, 0ms)) cancellation.throw_if_cancelled();
  if (status) result.status = reported_status(*status);
  result.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return result;
}

}  // namespace

ProcessResult run_process(const Command& command, const Cancellation& cancellation) {
  ProcessResult result = run_once(command, others_may_reap(), cancellation);
  // A thread of the host's may wait for any child, and nothing shows that beforehand.
  return result.status == lost_status ? run_once(command, true, cancellation) : result;
}

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

}  // namespace fatwood
