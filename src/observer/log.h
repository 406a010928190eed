#pragma once

#include <cstdint>

// The file in which the processes of one tool say what they do. Each maps it, and claims room by adding to the count of
// bytes at its start. So a record costs no system call, and survives fork, exec and a kill.
namespace fatwood::observer {

inline constexpr const char* log_variable = "FATWOOD_OBSERVER_LOG";

enum class Event : std::uint8_t {
  unfinished,
  // These have a path.
  absent,
  found,   // by a call that follows links and reads nothing
  probed,  // with an outcome that says neither of those
  read,
  listed,
  written,
  started,  // a process begins to run this program
  named,    // what that process was started as, which may be a script
  loaded,   // a shared library
  // These have other text, or none.
  argument,
  variable,
  executing,  // the process is about to become this program
  not_executed,
  spawned,  // the process has been started as this program, and may have said so already
  asked_time,
  connected,
};

// Two texts follow: the folder that a relative path starts at, and the path or other text.
struct Record {
  std::uint32_t size;  // with the texts, and a multiple of eight
  std::uint32_t folder_size;
  std::uint32_t text_size;
  std::uint32_t process;
  std::uint32_t origin;  // the same for a process and its forks, until one starts another program
  Event event;           // written last
  // Of a file that is read, when it was opened.
  std::int64_t changed_ns;
  std::uint64_t file_size;
};

}  // namespace fatwood::observer
