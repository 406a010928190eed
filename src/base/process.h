#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancellation.h"
#include "base/environment.h"
#include "base/path.h"

namespace fatwood {

using Arguments = std::vector<std::string>;

inline void append(Arguments& arguments, const Arguments& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
}

struct Command {
  Arguments arguments;         // the first is the program: a path, or a name on the environment's PATH
  fs::path working_directory;  // empty for ours
  Environment environment;     // all of it
};

struct ProcessResult {
  int status = 0;  // the exit status, or 128 plus the signal that ended the process, as shells have it
  std::string standard_output;
  std::string standard_error;
  std::chrono::steady_clock::time_point start;
  double seconds = 0;
  std::uint64_t peak_memory = 0;  // resident bytes of the largest of the process and its descendants

  [[nodiscard]] bool ok() const { return status == 0; }
};

// Runs a command to its end, in a process group or job of its own and with no input. Any number of threads may call it.
// The group ends if this process does. The command gets no variable that holds a secret.
// Throws Error(missing_tool) if it cannot start, and Error(interrupted), after killing the group, on cancellation.
[[nodiscard]] ProcessResult run_process(const Command& command, const Cancellation& cancellation = {});

// The same for a tool that should answer at once, but may wait for a broken driver. Past the limit it is killed, and
// Error(missing_tool) says so.
[[nodiscard]] ProcessResult run_briefly(const Command& command, const Cancellation& cancellation = {},
                                        std::chrono::duration<double> limit = std::chrono::seconds(60));

// On Windows, with .exe unless it has that.
[[nodiscard]] fs::path with_program_suffix(const fs::path& program);

// The absolute path that run_process would start. Symbolic links stay, since ccache and Clang go by their names.
[[nodiscard]] std::optional<fs::path> find_program(std::string_view program, const Environment& environment,
                                                   const fs::path& working_directory = {});
// The same, but throws Error(missing_tool), which says where it looked.
[[nodiscard]] fs::path require_program(std::string_view program, const Environment& environment,
                                       const fs::path& working_directory = {});

}  // namespace fatwood
