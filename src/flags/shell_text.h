#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/process.h"

namespace fatwood {

// Where the shell that reads flags would run.
struct ShellContext {
  const Environment& environment;
  fs::path directory;
  // For a call that torch could have made: told of a variable that has no value, and so gives nothing. Without this,
  // such a variable is an error, and there is no ninja to take a single $ out of quotes.
  std::function<void(std::string_view)> warn;
};

// The words of flags as torch's users write them: text that ninja and then a shell expand. Variables, `~` and patterns
// give what they give there. Throws Error(bad_value) for what only a shell can do, such as running a command.
[[nodiscard]] Arguments flag_words(std::span<const std::string> flags, const ShellContext& context);

}  // namespace fatwood
