#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace fatwood {

// One error of a failed build, as data.
struct Fault {
  std::string file;        // empty if the tool names none
  std::uint64_t line = 0;  // or 0
  std::string message;
};

// "compile", "link", "memory", "timeout" or, for an error that is no build's failure, "other".
[[nodiscard]] std::string_view kind_of_failure(const Error& error);

// In the order in which they were reported. There is at least one.
[[nodiscard]] std::vector<Fault> faults_of(const Error& error);

}  // namespace fatwood
