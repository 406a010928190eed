#include "base/machine.h"

#include <fmt/format.h>

#include <array>

#include "base/process.h"
#include "base/windows/api.h"

namespace fatwood {
namespace {

MEMORYSTATUSEX memory_status() {
  MEMORYSTATUSEX status{.dwLength = sizeof status};
  GlobalMemoryStatusEx(&status);
  return status;
}

}  // namespace

unsigned Machine::cores() const { return std::max<DWORD>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1); }

std::uint64_t Machine::total_memory() const { return memory_status().ullTotalPhys; }

std::uint64_t Machine::free_memory() const { return memory_status().ullAvailPhys; }

std::string Machine::processor() const { return variable(current_environment(), "PROCESSOR_IDENTIFIER"); }

std::string host_name() {
  std::array<wchar_t, MAX_COMPUTERNAME_LENGTH + 1> name{};
  auto size = static_cast<DWORD>(name.size());
  GetComputerNameW(name.data(), &size);
  return fs::path::narrow(name.data());
}

std::string this_process() {
  // Numbers of processes are used again, so the moment of its start is added.
  FILETIME start{};
  FILETIME unused{};
  GetProcessTimes(GetCurrentProcess(), &start, &unused, &unused, &unused);
  return fmt::format("{} {} {} {}", host_name(), GetCurrentProcessId(), start.dwHighDateTime, start.dwLowDateTime);
}

}  // namespace fatwood
