#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "base/files.h"
#include "plan/request.h"

namespace fatwood::launcher {

// The command must run as it is. The message says why.
class NotForUs : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The Make rule that a compile is to write.
struct DependencyRule {
  std::string file;
  Arguments targets;  // as they are to be written
  bool phony_headers = false;
};

// A command that compiles one source to one object. Paths are spelled as the command has them.
struct CompileCommand {
  std::string compiler;
  Language language = Language::cxx;
  std::string source;
  std::string object;
  Arguments flags;  // all the others, with response files read
  std::optional<DependencyRule> rule;
};

// Throws NotForUs if the command does anything else, or if that is not certain.
[[nodiscard]] CompileCommand parse_compile_command(const Command& command);

}  // namespace fatwood::launcher
