#include "base/this_program.h"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "base/shell.h"
#include "base/windows/api.h"

namespace fatwood {
namespace {

// A console's handler is given nothing else to write to.
std::atomic<bool> was_interrupted = false;

BOOL WINAPI note_interruption(DWORD /*event*/) {
  was_interrupted = true;
  return TRUE;
}

}  // namespace

fs::path this_program() {
  std::wstring name(32'768, L'\0');
  name.resize(GetModuleFileNameW(nullptr, name.data(), static_cast<DWORD>(name.size())));
  return fs::path::narrow(name);
}

// Windows has no exec, so this program stays, and leaves Ctrl-C to the other.
void replace_this_program(const Arguments& arguments) {
  std::wstring line = fs::path::widen(join_windows_words(arguments));
  STARTUPINFOW startup{.cb = sizeof startup};
  PROCESS_INFORMATION child{};
  SetConsoleCtrlHandler(note_interruption, TRUE);
  std::fflush(nullptr);
  if (!CreateProcessW(system_name(arguments.front()).c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr,
                      &startup, &child)) {
    fail_with_errno();
    const int error_number = errno;
    throw_system_error(error_number, "cannot start " + arguments.front());
  }
  DWORD status = 1;
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &status);
  std::_Exit(static_cast<int>(status));
}

void set_variable(const std::string& name, const std::string& value) {
  SetEnvironmentVariableW(fs::path::widen(name).c_str(), fs::path::widen(value).c_str());
}

void unset_variable(const std::string& name) { SetEnvironmentVariableW(fs::path::widen(name).c_str(), nullptr); }

// main's own are in a code page that may lack letters.
Arguments program_arguments(int /*count*/, char** /*words*/) {
  const Arguments words = split_windows_words(fs::path::narrow(GetCommandLineW()));
  return {words.begin() + 1, words.end()};
}

HeldSignals::HeldSignals() { SetConsoleCtrlHandler(note_interruption, TRUE); }

HeldSignals::~HeldSignals() {
  SetConsoleCtrlHandler(note_interruption, FALSE);
  if (was_interrupted) std::_Exit(static_cast<int>(STATUS_CONTROL_C_EXIT));
}

bool HeldSignals::any_has_come() { return was_interrupted; }

}  // namespace fatwood
