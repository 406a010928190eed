#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>

#include "base/digest.h"

namespace fatwood {

using Environment = std::map<std::string, std::string>;

// On Windows, where their case makes no difference, the names are in capitals.
[[nodiscard]] Environment current_environment();

// A variable's value, or an empty string if it is not set.
[[nodiscard]] std::string variable(const Environment& environment, const std::string& name);

// That of a variable that is 0 or 1. Throws Error(bad_value) for any other.
[[nodiscard]] bool switch_value(const Environment& environment, const std::string& name, bool otherwise);

enum class VariableKind : std::uint8_t {
  local,     // says how this machine works, or where its tools are
  request,   // says what to build, and so goes along with a job for another machine
  tool,      // changes what compilers and linkers make
  hip_tool,  // the same, for hipcc and Clang on HIP alone
};

// Those that are set, of the variables that fatwood knows.
[[nodiscard]] Environment variables_of(const Environment& environment, std::initializer_list<VariableKind> kinds);
[[nodiscard]] inline Environment tool_variables(const Environment& environment) {
  return variables_of(environment, {VariableKind::tool, VariableKind::hip_tool});
}

// The variables of an earlier build, and all of this process's that no tool heeds.
[[nodiscard]] Environment with_others_of_this_process(Environment variables);

[[nodiscard]] Digest digest_of(const Environment& environment);

}  // namespace fatwood
