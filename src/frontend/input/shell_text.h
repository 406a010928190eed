#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/process.h"

namespace fatwood::frontend {

// Where the shell that reads flags would run.
struct ShellContext {
  const Environment& environment;
  fs::path directory;
  // Told of a variable that has no value, and so gives nothing. If this is empty, such a variable is an error.
  std::function<void(std::string_view)> warn;
};

// The words of flags as torch's users write them: text that ninja and then a shell expand. Variables, `~` and patterns
// give what they give there. Throws Error(bad_value) for what only a shell can do, such as running a command.
[[nodiscard]] Arguments flag_words(std::span<const std::string> flags, const ShellContext& context);

}  // namespace fatwood::frontend
