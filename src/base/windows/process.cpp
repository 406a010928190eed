#include "base/process.h"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cwchar>

#include "base/files.h"
#include "base/secrets.h"
#include "base/shell.h"
#include "base/watchdog.h"
#include "base/windows/api.h"

namespace fatwood {
namespace {

[[noreturn]] void throw_last_error(const std::string& action) {
  const DWORD code = GetLastError();
  const bool unusable = code == ERROR_FILE_NOT_FOUND || code == ERROR_ACCESS_DENIED || code == ERROR_BAD_EXE_FORMAT;
  throw Error(unusable ? ErrorKind::missing_tool : ErrorKind::system,
              fmt::format("{}: {}", action, std::system_category().message(static_cast<int>(code))));
}

Handle inheritable(Handle handle, const fs::path& path) {
  if (!handle || !SetHandleInformation(handle.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT)) {
    throw_last_error("cannot open " + path.native());
  }
  return handle;
}

// A file, not a pipe: it needs no reader while the tool runs, and none waits for the servers that cl leaves behind.
class Capture {
 public:
  Capture()
      : path_(fs::temp_directory_path() / ("fatwood-" + unique_name())),
        file_(inheritable(open_handle(path_, GENERIC_WRITE, share_all, CREATE_NEW,
                                      FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE),
                          path_)) {}

  [[nodiscard]] HANDLE handle() const { return file_.get(); }
  [[nodiscard]] std::string text() const { return read_file(path_); }

 private:
  fs::path path_;
  Handle file_;
};

std::wstring environment_block(const Environment& environment) {
  std::string block;
  for (const auto& [name, value] : environment) block += fmt::format("{}={}", name, value) + '\0';
  return fs::path::widen(block + '\0') + L'\0';
}

std::wstring with_backslashes(const fs::path& path) {
  std::wstring text = path.wide();
  std::ranges::replace(text, L'/', L'\\');
  return text;
}

// The child inherits `streams` and nothing else, such as those of a tool that another thread is starting.
PROCESS_INFORMATION start_suspended(const Command& command, std::array<HANDLE, 3> streams) {
  const fs::path program = require_program(command.arguments.at(0), command.environment, command.working_directory);
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<std::byte> attributes(size);
  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = streams[0];
  startup.StartupInfo.hStdOutput = streams[1];
  startup.StartupInfo.hStdError = streams[2];
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
  const std::unique_ptr<_PROC_THREAD_ATTRIBUTE_LIST, decltype(&DeleteProcThreadAttributeList)> release(
      startup.lpAttributeList, DeleteProcThreadAttributeList);
  UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams.data(),
                            sizeof streams, nullptr, nullptr);

  Arguments words = command.arguments;
  words[0] = fs::path::narrow(with_backslashes(program));
  std::wstring line = fs::path::widen(join_windows_words(words));
  std::wstring variables = environment_block(without_secrets(command.environment));
  const std::wstring folder = with_backslashes(command.working_directory);
  PROCESS_INFORMATION child{};
  if (!CreateProcessW(with_backslashes(program).c_str(), line.data(), nullptr, nullptr, TRUE,
                      CREATE_SUSPENDED | CREATE_NO_WINDOW | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
                      variables.data(), folder.empty() ? nullptr : folder.c_str(), &startup.StartupInfo, &child)) {
    throw_last_error(
        fmt::format("cannot run {} in the folder '{}'", program.native(), command.working_directory.native()));
  }
  return child;
}

// The system closes the job when this process ends, in whatever way.
void set_kill_on_close(const Handle& job, bool kill) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = kill ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : 0;
  SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

}  // namespace

ProcessResult run_process(const Command& command, const Cancellation& cancellation) {
  cancellation.throw_if_cancelled();
  const auto start = std::chrono::steady_clock::now();
  const Handle input = inheritable(open_handle("NUL", GENERIC_READ, share_all, OPEN_EXISTING), "NUL");
  const Capture output;
  const Capture errors;
  const Handle job = own(CreateJobObjectW(nullptr, nullptr));
  set_kill_on_close(job, true);
  const PROCESS_INFORMATION child = start_suspended(command, {input.get(), output.handle(), errors.handle()});
  const Handle process = own(child.hProcess);
  AssignProcessToJobObject(job.get(), process.get());
  ResumeThread(own(child.hThread).get());

  while (WaitForSingleObject(process.get(), static_cast<DWORD>(Cancellation::patience.count())) == WAIT_TIMEOUT) {
    if (!cancellation.cancelled()) continue;
    TerminateJobObject(job.get(), 1);
    TerminateProcess(process.get(), 1);
    WaitForSingleObject(process.get(), INFINITE);
    cancellation.throw_if_cancelled();
  }
  set_kill_on_close(job, false);  // other compiles use the servers that cl leaves behind
  DWORD status = 1;
  GetExitCodeProcess(process.get(), &status);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION usage{};
  QueryInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &usage, sizeof usage, nullptr);
  return {.status = static_cast<int>(status),
          .standard_output = output.text(),
          .standard_error = errors.text(),
          .start = start,
          .seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
          .peak_memory = usage.PeakProcessMemoryUsed};
}

Watchdog Watchdog::for_process_group() { return {}; }

Watchdog Watchdog::for_folder(const fs::path& /*folder*/) { return {}; }

Watchdog::~Watchdog() = default;

Environment current_environment() {
  Environment environment;
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                           FreeEnvironmentStringsW);
  for (const wchar_t* entry = block.get(); *entry != L'\0'; entry += std::wcslen(entry) + 1) {
    const std::wstring_view text = entry;
    const std::size_t equals = text.find(L'=');
    // Entries such as =C:=C:\folder are cmd's own.
    if (equals == 0 || equals == std::wstring_view::npos) continue;
    std::wstring name(text.substr(0, equals));
    CharUpperW(name.data());
    environment.emplace(fs::path::narrow(name), fs::path::narrow(text.substr(equals + 1)));
  }
  return environment;
}

}  // namespace fatwood
